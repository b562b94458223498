title: "Example: better replies for the help desk"
instructions: Write the reply that you would want to get. Keep what is right, and promise nothing that the shop cannot do.
criteria:
  - key: rewrite
    form: text
    question: Write a better reply.
    max_length: 1000
design: {judgments_per_unit: 2, min_raters: 2}
