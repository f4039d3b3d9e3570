"""Tables over a whole corpus: of concepts, of pairs of them, or of relations."""
