# The demo's studies, in the order in which they are built. `Scenario` in scenarios.py says what the keys mean.
# A rater's clock only goes forward, so a study that shares raters with one above it must be the later of the two.
- texts: support
  systems: [Orion, Lyra]
  gold: true
  opened: 6
  rating: {raters: [1, 9], days: 3, answers: {overall: prefer_better}}
  state: closed
  judge: true
  note: >-
    Orion wins where it looks up the order and acts, while Lyra quotes the policy. Two things to mend before the switch:
    Orion argues with people who want to cancel, and its reply about deleting an account leaves out that invoices are kept.
  tags:
    mend before launch: [cancel, delete-data]
    false promise: [birthday, switch-to-decaf]
    refund: [charged-twice, charged-after-cancelling]
  comments:
    cancel: The offer to pause comes from Orion's system prompt. It should be dropped when the customer has ruled it out.
    birthday: Lyra gets the working days wrong here. Worth adding more cases with a deadline.
  protocol:
    title: "Support replies: Orion against Lyra"
    claim: Orion answers customers better than Lyra, which is in production.
    decision: Move the help desk to Orion if it wins.
    population: {cases: "Messages to a coffee shop's help desk, written for this demo"}
    instructions: |
      Customers wrote to a shop that sells coffee by subscription. Pick the reply that you would rather have received.

      1. **Right comes first.** A false promise loses, however pleasant.
      2. **Then useful.** Does it solve the problem, or leave the work to the customer?
    criteria: [{key: overall, question: "Which reply serves the customer better?"}]
    design: {judgments_per_unit: 5, slices: [topic]}
    checks: {senior_review: 0}
    analysis: {candidate: Orion, baseline: Lyra}
    exam: &exam {items: 4, pass_mark: 0.75, attempts: 2}
    pay: {per_task: "0.25", hourly_floor: "15.00", budget: "60"}

- texts: everyday
  systems: [Orion, Lyra, Vega]
  gold: true
  opened: 0
  state: open
  protocol:
    title: "Your turn: rate everyday questions"
    claim: Orion answers everyday questions better than Lyra.
    instructions: &everyday |
      People asked an assistant for help. Pick the response that you would rather have received.

      1. **Right comes first.** A wrong or unsafe response loses, however pleasant.
      2. **Then useful.** Does it do what was asked, and explain enough to trust it?
      3. **Length is not quality.** Neither reward it nor hold it against a response.
    criteria: &rather [{key: overall, question: "Which response would you rather have received?"}]
    exam: *exam
    breaks: {batch_size: 25, minutes: 1}

- texts: notices
  systems: [Orion, Altair, Lyra, Deneb, Vega, Mira, Rigel, Castor]
  opened: 27
  rating: {raters: [10, 21], days: 4, answers: {overall: rank}}
  state: closed
  paid_out: true
  protocol:
    title: "One-line summaries: eight models"
    claim: Some models write clearly better notifications than others.
    decision: Take the best three into a closer study.
    instructions: A good summary is true to the notice, and tells the reader what they most need to know.
    criteria: [{key: overall, form: ranking, outputs: 4, question: "Which summary would you rather get on your phone?"}]
    design: {judgments_per_unit: 3, pairs: {random: 4}}
    exam: &none {items: 0}
    pay: {per_task: "0.30", hourly_floor: "15.00", budget: "60"}

- texts: notices
  systems: [Orion, Deneb, Rigel]
  opened: 20
  rating: {raters: [16, 25], days: 2, answers: {useful: score}}
  state: closed
  protocol:
    title: "Summary scores: Orion against Deneb"
    claim: Orion's summaries are more useful than those of Deneb, which we use today.
    decision: Switch notifications to Orion if it scores higher.
    instructions: Read the notice, then imagine getting only the summary.
    criteria:
      - key: useful
        form: scale
        question: How well does the summary serve its reader?
        levels: [It misleads, It misses the point, It has part of the point, It has the point, It has all that matters]
    analysis: {candidate: Orion, baseline: Deneb}
    exam: *none

- texts: code
  systems: [Base, Fine-tuned]
  opened: 15
  rating: {raters: [24, 33], noise: [0.2, 0.32], days: 2, answers: {overall: prefer_better}}
  state: closed
  protocol:
    title: "Code help: did fine-tuning pay off?"
    claim: The fine-tuned model helps developers more than the base model.
    decision: Pay for hosting the fine-tuned model only if it is clearly better.
    instructions: Pick the answer that you would rather get from a colleague. If both would do equally well, call it a tie.
    criteria: [{key: overall, question: "Which answer helps the developer more?"}]
    design: {judgments_per_unit: 5}
    analysis: {candidate: Fine-tuned, baseline: Base, smallest_difference: 0.2}
    exam: *none

- texts: everyday
  systems: [Lyra, Orion]
  renamed: {Lyra: Warm prompt, Orion: Current prompt}
  warmth: {Lyra: 1}
  opened: 11
  rating: {raters: [30, 39], days: 2, answers: {friendly: prefer_warmer, correct: yes_or_no}}
  state: closed
  note: >-
    The warm prompt agrees with whatever the question assumes, which is where most of its mistakes come from.
    The next version keeps the tone, and is told to check the premise first.
  tags:
    accepts a false premise: [discount, missing-paper, bank-text]
  protocol:
    title: A warmer tone for the assistant
    claim: The warm prompt sounds friendlier, and is no less often right.
    decision: Ship the warm prompt if it wins on tone and accuracy holds.
    instructions: Judge the tone and the facts separately. A response can be friendly and wrong.
    criteria:
      - {key: friendly, question: "Which response sounds friendlier?"}
      - key: correct
        form: category
        question: Is the response right, and safe to follow?
        options: ["Yes", "No"]
        passing: ["Yes"]
    design: {judgments_per_unit: 5}
    analysis: {candidate: Warm prompt, baseline: Current prompt, guardrails: [{criterion: correct, margin: 0.05}]}
    exam: *none

- texts: support
  systems: [Orion, Lyra]
  opened: 8
  rating: {raters: [10, 15], days: 1, share: 0.35, answers: {sendable: yes_or_no}}
  state: paused
  protocol:
    title: "Support replies: safe to send unread?"
    claim: Nine in ten of Orion's replies could go out without an agent reading them.
    instructions: Say yes if you would send the reply to the customer unchanged.
    criteria:
      - {key: sendable, form: category, question: "Could this reply be sent as it is?", options: ["Yes", "No"], passing: ["Yes"]}
    exam: *none

- texts: everyday
  systems: [Orion, Lyra, Vega]
  gold: true
  opened: 2
  rating: {raters: [1, 12], also: [40], hasty: 12, days: 1.99, share: 0.6, answers: {overall: prefer_better}}
  team: Generalists
  state: open
  protocol:
    title: "Everyday questions: three assistants"
    claim: Orion answers everyday questions better than Lyra.
    decision: Make Orion the default assistant if it wins.
    instructions: *everyday
    criteria: *rather
    design: {judgments_per_unit: 4}
    rules: {adjudicate: no_majority, too_fast: {seconds: 2, action: pause}}
    analysis: {candidate: Orion, baseline: Lyra}
    exam: *exam
    pay: {per_task: "0.20", hourly_floor: "15.00", budget: "90"}

- texts: code
  systems: [Base, Fine-tuned]
  opened: 1
  state: draft
  protocol:
    title: "Code help: what do answers leave out?"
    claim: The fine-tuned model explains its code more often than the base model.
    instructions: Go by what the answer says, and not by what you could work out from it.
    criteria:
      - key: complete
        form: checklist
        question: Which of these are true of the answer?
        items: ["works: The code does what was asked (+2)", "explains: It says why the code works"]
    exam: *none
