title: Release check
claim: The candidate's replies are better than the baseline's.
decision: Ship it if it passes the gate.
instructions: Prefer the reply that is correct. If both are, prefer the clearer one.
criteria:
  - key: overall
    question: Which reply serves the customer better?
analysis:
  looks: 10
  smallest_difference: 0.1
