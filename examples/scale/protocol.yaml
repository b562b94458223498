title: "Example: how faithful is the summary?"
instructions: Read the note, then its summary. Judge only whether the summary is true to the note, not its style.
criteria:
  - key: faithful
    form: scale
    question: How faithful is the summary to the note?
    evidence: The note only, even where you know better.
    levels:
      1: It reverses the main point
      2: It gets an important fact wrong
      3: It adds something that the note does not say
      4: It blurs a small detail
      5: All of it is in the note
design: {min_raters: 3}
exam: {items: 2, pass_mark: 1}
checks: {hidden_gold: 0}
