<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up abstracts with made-up PMIDs, for the manual's examples. -->
<PubmedArticleSet>
<PubmedArticle><MedlineCitation>
  <PMID>90000001</PMID>
  <Article>
    <ArticleTitle>BRAF V600E and resistance to vemurafenib in melanoma.</ArticleTitle>
    <Abstract>
      <AbstractText Label="BACKGROUND">Vemurafenib shrinks melanoma that carries the BRAF V600E mutation, but most patients relapse within a year.</AbstractText>
      <AbstractText Label="METHODS">We exposed A375 cells to vemurafenib or trametinib, and grafted the survivors into mice.</AbstractText>
      <AbstractText Label="RESULTS">Resistant cells had lost PTEN or gained NRAS Q61K. Trametinib slowed their growth, at the cost of rash and diarrhea.</AbstractText>
    </Abstract>
  </Article>
</MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation>
  <PMID>90000002</PMID>
  <Article>
    <ArticleTitle>Warfarin, aspirin and bleeding in atrial fibrillation.</ArticleTitle>
    <Abstract>
      <AbstractText>Warfarin prevents stroke in atrial fibrillation. Carriers of rs9923231 in VKORC1 needed lower doses, as did those with variants of CYP2C9. Adding aspirin doubled the rate of gastrointestinal bleeding.</AbstractText>
    </Abstract>
  </Article>
</MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation>
  <PMID>90000003</PMID>
  <Article>
    <ArticleTitle>Metformin in rats with type 2 diabetes.</ArticleTitle>
    <Abstract>
      <AbstractText>Metformin lowered glucose and raised insulin sensitivity in rats with type 2 diabetes. It also reduced TNF-alpha and IL-6 in HepG2 cells. No animal developed lactic acidosis, which is a concern in patients with chronic kidney disease.</AbstractText>
    </Abstract>
  </Article>
</MedlineCitation></PubmedArticle>
</PubmedArticleSet>
