title: "Example: which support reply is better?"
claim: The candidate answers support tickets better than production.
decision: Ship it if it wins overall, and its replies are correct no less often.
instructions: Prefer the reply that is correct. If both are, prefer the one that gets the customer further.
criteria:
  - key: overall
    question: Which reply serves the customer better?
    evidence: The ticket, the policy and the two replies only.
    anchors:
      - {example: A warm reply that names the wrong refund period., label: worse, why: Facts outrank tone.}
  - key: correct
    form: category
    question: Does the reply agree with the policy?
    options: {pass: Nothing in it goes against the policy, fail: Something in it does}
    rationale: none
design: {min_raters: 3, slices: [topic]}
exam: {items: 2, pass_mark: 1}
checks: {hidden_gold: 0}
rules: {adjudicate: no_majority}
analysis:
  candidate: candidate
  baseline: production
  guardrails: [{criterion: correct, margin: 0.05}]
