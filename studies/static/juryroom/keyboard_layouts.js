// Reads a key press as the shortcut that it stands for, on any keyboard layout.

const isDigit = (text) => /^\p{Nd}$/u.test(text);

// Unicode keeps each script's digits in a run from 0 to 9.
function digitValue(digit) {
  let before = 0;
  while (isDigit(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

// Returns an ASCII digit, a lower-case Latin letter, "-", "." for any decimal mark, or else the key's own name.
// What the key types counts first, and its place only where that is no shortcut. So Dvorak goes by its letters, and
// the number pad's arrows stay arrows.
function shortcutOf({ key, code, shiftKey }, { takesMinus }) {
  if (isDigit(key)) return String(digitValue(key));
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^[ıİ]$/.test(key)) return "i";
  const isMinus = /^[-−－]$/.test(key);
  // AZERTY has its minus on the key of 6, and types its digits with Shift.
  if (isMinus && takesMinus) return "-";
  if (/^Digit\d$/.test(code) && !shiftKey) return code.at(-1);
  const isHiddenByInputMethod = key === "Process" || key === "Unidentified";
  const isOtherScript = /^[\p{L}\p{M}]+$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  // Greek and Hebrew have punctuation on the key of Q.
  const isPunctuationOnQ = code === "KeyQ" && /^[;:/]$/.test(key);
  if (/^Key[A-Z]$/.test(code) && (isHiddenByInputMethod || isOtherScript || isPunctuationOnQ)) {
    return code.at(-1).toLowerCase();
  }
  const typed = isHiddenByInputMethod ? code : key;
  if (/^Numpad\d$/.test(typed)) return typed.at(-1);
  if (isMinus || /^(Minus|NumpadSubtract)$/.test(typed)) return "-";
  return /^([.,٫،。．，]|Period|Comma|NumpadDecimal)$/.test(typed) ? "." : key;
}
