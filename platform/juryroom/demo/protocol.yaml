title: Everyday questions
claim: Orion answers everyday questions better than Lyra.
decision: Replace Lyra with Orion if it wins.
instructions: |
  People asked an assistant for help. Pick the response that you would rather have received.

  1. **Right comes first.** A wrong or unsafe response loses, however pleasant.
  2. **Then useful.** Does it do what was asked, and explain enough to trust it?
  3. **Length is not quality.** Neither reward it nor hold it against a response.
criteria:
  - key: overall
    form: pairwise
    question: Which response would you rather have received?
design: {judgments_per_unit: 5}
rules: {adjudicate: no_majority}
analysis: {candidate: Orion, baseline: Lyra}
exam: {items: 4, pass_mark: 0.75, attempts: 2}
breaks: {batch_size: 25, minutes: 1}
pay: {currency: USD, per_task: "0.12", hourly_floor: "15.00", budget: "90"}
