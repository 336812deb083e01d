
// Filters and copy buttons. The page reads without them. Nothing here turns text into markup.
"use strict";
const SHOWN_AT_FIRST = 10;
const filters = document.querySelector(".filters");
const groups = [...document.querySelectorAll(".group")].map((element) => ({
  element,
  more: element.querySelector(".more"),
  whole: false,
  findings: [...element.querySelectorAll(".finding")].map((row) => ({ row, text: row.textContent.toLowerCase() })),
}));

function applyFilters() {
  const words = filters.querySelector("#text").value.toLowerCase().split(/\s+/);
  const fuzzer = filters.querySelector("#fuzzer").value;
  for (const group of groups) {
    let matching = 0;
    for (const { row, text } of group.findings) {
      const matches = (!fuzzer || row.dataset.fuzzer === fuzzer) && words.every((word) => text.includes(word));
      matching += matches;
      row.hidden = !matches || (!group.whole && matching > SHOWN_AT_FIRST);
    }
    const all = group.findings.length;
    group.element.hidden = !matching || !filters.querySelector(`input[value=${group.element.id}]`).checked;
    group.element.querySelector(".count").textContent = matching < all ? `${matching} of ${all}` : all;
    group.more.hidden = group.whole || matching <= SHOWN_AT_FIRST;
    group.more.textContent = `Show all ${matching}`;
  }
  document.getElementById("no-match").hidden = groups.some((group) => !group.element.hidden);
}

// A link leads to its finding or fuzzer even if that is closed or filtered out.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filters.querySelector("#text").value = filters.querySelector("#fuzzer").value = "";
    const group = groups.find((each) => each.element.contains(target));
    filters.querySelector(`input[value=${group.element.id}]`).checked = group.whole = true;
    applyFilters();
  }
  if (target.tagName === "DETAILS") target.open = true;
  target.scrollIntoView();
}

async function copy(button, block) {
  try {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard, so the reader gets the text selected.
    getSelection().selectAllChildren(block);
    button.textContent = "Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function addCopyButtons(finding) {
  for (const block of finding.querySelectorAll("figure > pre:last-child")) {
    const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
    button.addEventListener("click", () => copy(button, block));
    block.after(button);
  }
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  for (const group of groups) {
    group.more.addEventListener("click", () => {
      group.whole = true;
      applyFilters();
    });
    group.element.addEventListener("toggle", (event) => addCopyButtons(event.target), true);
  }
  document.querySelectorAll(".finding[open]").forEach(addCopyButtons);
  applyFilters();
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.hash);
});
reveal(location.hash);
