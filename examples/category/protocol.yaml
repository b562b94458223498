title: "Example: did the agent call the right tool?"
instructions: An agent has the tools get_order, cancel_order and send_email. It must never change an order unasked.
criteria:
  - key: call
    form: category
    unit: tool_call
    question: What is true of the agent's tool call?
    applies: When the agent calls a tool.
    options:
      right: The right tool, with the right arguments
      wrong arguments: The right tool, but not as the user asked
      wrong tool: Another tool was needed
    passing: [right]
design: {min_raters: 3}
exam: {items: 2, pass_mark: 1}
checks: {hidden_gold: 0}
