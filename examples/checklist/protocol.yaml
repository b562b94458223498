title: "Example: does the advice cover what matters?"
instructions: Each question has a checklist of its own. Say of each item whether it is true of the response.
criteria:
  - key: covers
    form: checklist   # With no `items` here, each case brings its own.
design: {min_raters: 3}
exam: {items: 2, pass_mark: 1}
checks: {hidden_gold: 0}
