// Where an identifier's own page is.

import { make } from "./dom.js";

const PAGES = new Map([
  ["MESH", "https://meshb.nlm.nih.gov/record/ui?ui={}"],
  ["NCBIGene", "https://www.ncbi.nlm.nih.gov/gene/{}"],
  ["NCBITaxon", "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id={}"],
  ["dbSNP", "https://www.ncbi.nlm.nih.gov/snp/{}"],
  ["OMIM", "https://omim.org/entry/{}"],
  ["UMLS", "https://uts.nlm.nih.gov/uts/umls/concept/{}"],
  ["Cellosaurus", "https://www.cellosaurus.org/{}"],
  ["PMID", "https://pubmed.ncbi.nlm.nih.gov/{}/"],
  ["PMC", "https://pmc.ncbi.nlm.nih.gov/articles/PMC{}/"],
]);

/** The address always starts with one of ours. The Bioregistry resolves any other prefix. */
export function linked(text, identifier = text) {
  const [, prefix, local] = /^([A-Za-z][\w.]*):([\w./-]+)$/.exec(identifier) ?? [];
  if (!prefix) return text;
  const href = (PAGES.get(prefix) ?? `https://bioregistry.io/${prefix}:{}`).replace("{}", local);
  return make("a", { href, target: "_blank", rel: "noreferrer" }, text);
}

export function linkedId({ id, passages = [] }) {
  // A bare number may be a line number; one that comes with a title is a PMID.
  if (/^\d{4,9}$/.test(id) && passages.some(({ type }) => type === "title")) return linked(id, `PMID:${id}`);
  return /^PMC\d+$/.test(id) ? linked(id, `PMC:${id.slice(3)}`) : id;
}
