title: "Example: which error message helps most?"
instructions: A good message says what went wrong and what to do next, in plain words.
criteria:
  - key: helpful
    form: ranking
    question: Put the messages in order, the most helpful first.
design: {min_raters: 3}
exam: {items: 2, pass_mark: 1}
checks: {hidden_gold: 0}
