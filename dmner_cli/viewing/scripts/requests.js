// Asking the server that sent this page.

import { byId } from "./dom.js";

/** The lines of the answer. A failure's message is for the curator. */
export async function post(route, contentType, body) {
  const token = byId("token").value.trim();
  const headers = { "Content-Type": contentType, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(route, { method: "POST", headers, body }).catch(() => {
    throw new Error("the server does not answer; check that dmner serve is running");
  });
  if (response.status === 401) {
    byId("locked").hidden = false;
    byId("token").focus();
    throw new Error("this server needs its token; type it in, and try again");
  }
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return (await response.text()).split("\n").filter(Boolean);
}
