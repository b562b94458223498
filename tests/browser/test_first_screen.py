"""At 1280 × 800, a reader gets the answer, its chart and the next step in at most 120 words."""

from xml.etree import ElementTree

from tests.support.answers import EIGHT, duel, guarded_study, league, scores
from tests.support.studies import SCALE

VISIBLE_WORDS = r"""() => {
  const words = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.parentElement.checkVisibility() || node.parentElement.closest(".skip")) continue;
    for (const word of node.data.matchAll(/\S+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      if (box.width && box.top < innerHeight) words.push(word[0]);
    }
  }
  return words;
}"""
