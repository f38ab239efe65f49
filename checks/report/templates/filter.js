const filter = document.querySelector(".filter");
const unfold = document.querySelector(".unfold");
const [words, verdict, count] = filter.children;
const claims = [...document.querySelectorAll(".claim")].map((card) => {
  const parts = [...card.querySelectorAll(".searched")].map((part) => part.textContent);
  return { card, text: [card.parentNode.dataset.family, ...parts].join(" ").toLowerCase() };
});

function apply() {
  const searchTerms = words.value.toLowerCase().split(/\s+/);
  for (const { card, text } of claims) {
    const hasVerdict = ["", card.dataset.verdict].includes(verdict.value);
    card.hidden = !(hasVerdict && searchTerms.every((word) => text.includes(word)));
  }
  for (const family of document.querySelectorAll(".family")) {
    family.hidden = !family.querySelector(".claim:not([hidden])");
  }
  count.textContent = `${claims.filter(({ card }) => !card.hidden).length} of ${claims.length}`;
}

// A link to a claim that the filter hides would lead nowhere.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#claim-']");
  if (link && document.querySelector(link.hash).hidden) {
    words.value = verdict.value = "";
    apply();
  }
});
filter.addEventListener("input", apply);
unfold.addEventListener("change", ({ target }) => {
  for (const { card } of claims) card.querySelector("details").open = target.checked;
});
filter.hidden = unfold.hidden = false;
apply();
