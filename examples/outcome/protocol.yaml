title: "Example: can people get the task done?"
instructions: |
  Open the link, and try the task as you would at home. Time yourself. Stop after ten minutes.

  (The links in this example lead nowhere. Put your own behind addresses that do not name the system.)
criteria:
  - key: task
    form: outcome
    question: How did it go?
design:
  exposure: between   # Whoever has done a task once would do it faster with the next system.
  judgments_per_unit: 2
  min_raters: 4
