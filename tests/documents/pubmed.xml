<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" "pubmed_250101.dtd">
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">90000001</PMID>
      <Article>
        <Journal><Title>Journal of Examples</Title></Journal>
        <ArticleTitle>Aspirin and <i>BRCA1</i> in
          migraine.</ArticleTitle>
        <Abstract>
          <AbstractText Label="AIM" NlmCategory="OBJECTIVE">To measure TNF-&#x3b1; and Ca<sup>2+</sup>.</AbstractText>
          <AbstractText Label="RESULTS">Pain fell (p &lt; 0.05).</AbstractText>
          <CopyrightInformation>Copyright 2025.</CopyrightInformation>
        </Abstract>
      </Article>
      <CommentsCorrectionsList><CommentsCorrections><PMID>90000009</PMID></CommentsCorrections></CommentsCorrectionsList>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">90000002</PMID>
      <Article><ArticleTitle>A letter on asthma.</ArticleTitle></Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedBookArticle>
    <BookDocument>
      <PMID Version="1">90000003</PMID>
      <Book><BookTitle book="gout">Living with Gout</BookTitle></Book>
      <Abstract><AbstractText>Allopurinol lowers urate.</AbstractText></Abstract>
    </BookDocument>
  </PubmedBookArticle>
</PubmedArticleSet>
