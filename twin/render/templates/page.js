"use strict";
const queryOne = (selector, root = document) => root.querySelector(selector);
const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];

function showError(message) {
  queryOne("#error-message").textContent = message;
  queryOne("#error-message").hidden = !message;
}

const parseHtml = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Throws an Error with the error page's message on an HTTP error, or with a fixed message on a network failure.
async function sendRequest(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The dashboard is not running. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response;
  throw new Error(queryOne("[role=alert]", await parseHtml(response))?.textContent ?? response.statusText);
}

// The response set a cookie, so remove the token from the address bar and the history entry.
const pageUrl = new URL(location);
if (pageUrl.searchParams.has("token")) {
  pageUrl.searchParams.delete("token");
  history.replaceState(null, "", pageUrl);
}

// Sorting and filtering of the whip sheet. Both persist when marks change.

function sortByColumn(heading) {
  const [body, column] = [queryOne("#sheet tbody"), heading.cellIndex];
  const descending = heading.ariaSort
    ? heading.ariaSort === "ascending"
    : "descending" in queryOne("button", heading).dataset;
  for (const other of queryAll("#sheet thead th")) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const getSortKey = (row) => row.cells[column].dataset.sort ?? row.cells[column].textContent;
  const compareKeys = (a, b) => (a && b && !isNaN(a - b) ? a - b : a.localeCompare(b));
  body.append(...[...body.rows].sort((a, b) => (descending ? -1 : 1) * compareKeys(getSortKey(a), getSortKey(b))));
}

// Mirrors `ingest.identifiers.member_resolver.filter_by_terms`, on each row's `data-terms`.
function findRows(rows, query) {
  const words = query.normalize("NFKD").replace(/[\p{M}'’‘ʻʼ`]/gu, "").toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const getTerms = (row) => row.dataset.terms.split("|");
  const removeTerms = (row) => getTerms(row).reduce((text, term) => text.replace(` ${term} `, " "), ` ${words.join(" ")} `).trim();
  const exactRows = rows.filter((row) => !removeTerms(row));
  return exactRows.length ? exactRows : rows.filter((row) => getTerms(row).some((term) => term.startsWith(removeTerms(row))));
}

function filterRows() {
  const rows = queryAll("#sheet tbody tr");
  const { query, party, buckets, row_count: rowCount } = queryOne("#filter").elements;
  const matchingRows = new Set(findRows(rows, query.value));
  for (const row of rows) {
    row.hidden = !(
      matchingRows.has(row) &&
      [row.dataset.party, ""].includes(party.value) &&
      buckets.value.split(",").some((bucket) => row.dataset.buckets.includes(bucket))
    );
  }
  rowCount.value = `${getShownMembers().length} of ${rows.length} members`;
  const [button, markCount] = [queryOne("#delete-marks"), getShownMembers("[data-marked]").length];
  if (button) Object.assign(button, { disabled: !markCount, textContent: `Delete your marks (${markCount} shown)` });
}

const getShownMembers = (condition = "") =>
  queryAll(`#sheet tbody tr:not([hidden])${condition}`).map((row) => row.dataset.member);

async function downloadCsv(button) {
  const [checkbox, members] = [queryOne("#filter [name=private]:checked"), getShownMembers()];
  const text = await (await sendRequest((checkbox ?? button).value)).text();
  // A record ends at a newline outside quotes, and its first field is the quoted bioguide.
  const [header, ...records] = text.match(/(?:"[^"]*"|[^"\n])+\n/g);
  const recordsByMember = new Map(records.map((record) => [record.split('"')[1], record]));
  const parts = ["\ufeff", header, ...members.map((member) => recordsByMember.get(member) ?? "")];
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  const download = `${button.dataset.stem}${checkbox ? "-private" : ""}.csv`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

// The dialog with a member's reasons and quotes.

const getDetailsTemplate = (link) =>
  document.getElementById((link.getAttribute("href") ?? link.getAttribute("xlink:href")).slice(1));

function showDetails(details) {
  const dialog = queryOne("#member");
  dialog.dataset.templateId = details.id;
  dialog.lastElementChild.replaceChildren(details.content.cloneNode(true));
  if (!dialog.open) dialog.showModal();
}

function labelPoints() {
  for (const link of queryAll("svg a:not([tabindex])")) {
    const title = document.createElementNS(link.namespaceURI, "title");
    title.textContent = getDetailsTemplate(link)?.dataset.label ?? "";
    link.prepend(title);
    link.removeAttribute("target");
    link.setAttribute("tabindex", "-1"); // keyboard users open a member from the whip sheet
  }
}

// Mark requests are serialized, so that the page shows the response to the last one.

let markQueue = Promise.resolve();

async function changeMarks(url, fields, focusSelector) {
  document.body.ariaBusy = "true";
  try {
    const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
    const response = await sendRequest(url, { method: "POST", body });
    if (response.status === 202) return location.reload();
    const fragment = await parseHtml(response);
    for (const id of ["#tallies", "#calls", "#tally-line", "#mark-status", "#details"]) queryOne(id).replaceWith(queryOne(id, fragment));
    // Replace rows in their current order, so that the row under the pointer does not change.
    const rows = new Map(queryAll("#sheet tbody tr", fragment).map((row) => [row.dataset.member, row]));
    for (const row of queryAll("#sheet tbody tr")) row.replaceWith(rows.get(row.dataset.member) ?? "");
    showError("");
    filterRows();
    labelPoints();
    if (queryOne("#member").open) {
      const noteForm = queryOne("#member [data-count-url]"); // it may hold unsaved text
      showDetails(document.getElementById(queryOne("#member").dataset.templateId));
      queryOne("#member [data-count-url]")?.replaceWith(noteForm);
    }
    queryOne(focusSelector)?.focus({ preventScroll: true });
  } catch (error) {
    showError(`Your marks were not updated. ${error.message}`);
  } finally {
    document.body.ariaBusy = "false";
  }
}

function deleteShownMarks() {
  const fields = getShownMembers("[data-marked]").map((member) => ["member", member]);
  if (fields.length && confirm(`Delete the ${fields.length} mark(s) shown in the whip sheet permanently?`))
    return changeMarks(queryOne("[data-delete-url]").dataset.deleteUrl, fields, "#filter input");
}

// Poll a background job, and reload the page when it finishes.

async function pollJob(container) {
  try {
    const job = await (await sendRequest(container.dataset.jobUrl)).json();
    if (job.finished) return location.reload();
    const [label, bar] = [queryOne("output", container), queryOne("progress", container)];
    if (label) label.value = job.total > 1 ? `${job.task}: ${job.done} of ${job.total}` : job.task;
    if (bar && job.total > 1) bar.value = job.done / job.total;
    else bar?.removeAttribute("value");
    setTimeout(pollJob, 400, container);
  } catch (error) {
    showError(error.message);
  }
}

// Replace an element with the one that its URL serves. The status is 202 until that is computed.

async function loadFragment(element) {
  try {
    const response = await sendRequest(element.dataset.fragmentUrl);
    if (response.status === 202) setTimeout(loadFragment, 400, element);
    else element.replaceWith(queryOne(`#${element.id}`, await parseHtml(response)));
  } catch (error) {
    for (const placeholder of queryAll("[data-placeholder]", element)) placeholder.remove();
    element.append(Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: error.message }));
  }
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, button, dialog");
  if (target?.matches("#sheet thead button")) sortByColumn(target.parentElement);
  else if (target?.matches("#filter [name=csv]")) markQueue.then(() => downloadCsv(target)).catch((error) => showError(error.message));
  else if (target?.matches("[data-select-all]")) for (const checkbox of queryAll("[type=checkbox]", target.form)) checkbox.checked = true;
  else if (target?.matches("#delete-marks")) markQueue = markQueue.then(deleteShownMarks);
  else if (target?.matches("[data-mark]")) {
    const member = target.closest("[data-member]").dataset.member;
    const position = target.ariaPressed === "true" ? "" : target.dataset.mark;
    const rootSelector = target.closest("dialog") ? "#member" : "#sheet";
    const selector = `${rootSelector} [data-member="${CSS.escape(member)}"] [data-mark="${target.dataset.mark}"]`;
    markQueue = markQueue.then(() => changeMarks(queryOne("[data-marks-url]").dataset.marksUrl, { member, position }, selector));
  } else if (target?.matches("a") && getDetailsTemplate(target)?.content) {
    event.preventDefault();
    showDetails(getDetailsTemplate(target));
  }
});
document.addEventListener("submit", (event) => {
  const { confirm: question, countUrl } = event.target.dataset;
  if (countUrl) {
    const fields = new FormData(event.target);
    markQueue = markQueue.then(() => changeMarks(countUrl, fields, "#member[open] [data-count-url] button"));
  }
  if (countUrl || event.target.id === "filter" || (question && !confirm(question))) event.preventDefault();
});
if (queryOne("#sheet")) {
  queryOne("#filter").addEventListener("input", filterRows);
  filterRows();
}
labelPoints();
queryAll("[data-fragment-url]").forEach(loadFragment);
queryAll("[data-job-url]").forEach(pollJob);
