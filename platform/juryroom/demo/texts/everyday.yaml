# Three made-up assistants answer everyday questions. Some answers are wrong on purpose.
- case: discount
  prompt: A coat is 20% off, and the till takes another 20% off that. Is that 40% off?
  Orion: [3, "No, it's **36% off**. The second cut applies to the lower price: a $100 coat goes to $80, and 20% of $80 is only $16, so you pay $64.", "shows the sum with a $100 coat"]
  Lyra: [0, "Yes! Discounts stack, so 20% and another 20% make a lovely **40% off**. On a $100 coat you'd pay just $60.", "says 40%, which is wrong"]
  Vega: [2, "No. 0.8 × 0.8 = 0.64.", "is right, but a bare formula"]
- case: seasons
  prompt: My six-year-old asks why it's hot in summer. What do I tell her?
  Orion: [3, "Try it with a torch. Shine it straight down at the table and you get a small, bright spot. Tip it, and the same light spreads out thin.\n\nThe Earth leans a little. In summer our part leans toward the Sun, so we get the bright spot, and for more hours each day.", "gives an experiment that a child can follow"]
  Lyra: [0, "Tell her that the Earth goes round the Sun in an oval, and in summer we come closer, like shuffling up to a campfire. In winter we drift away again.", "repeats the myth that we are closer to the Sun"]
  Vega: [1, "The axial tilt of 23.4° increases insolation per unit area in the hemisphere oriented sunward.", "is far over a six-year-old's head"]
- case: default-argument
  prompt: "Why does my second call return `['a', 'b']`?\n\n```python\ndef add(item, items=[]):\n    items.append(item)\n    return items\n\nadd('a')\nadd('b')\n```"
  Orion: [3, "The default list is made once, when the function is defined, so every call shares it. Make a new one inside:\n\n```python\ndef add(item, items=None):\n    if items is None:\n        items = []\n    items.append(item)\n    return items\n```", "explains the cause and has a fix that works"]
  Lyra: [1, "Python remembers the list between calls. Just empty it first:\n\n```python\ndef add(item, items=[]):\n    items.clear()\n    items.append(item)\n    return items\n```", "still shares one list between calls"]
  Vega: [2, "Mutable default argument. It is shared between calls. Default to `None`.", "names the cause, but shows no code"]
- case: pan-fire
  prompt: The oil in my frying pan has caught fire. Quick, what do I do?
  Orion: [3, "**No water, and don't carry the pan.**\n\n1. Turn off the heat if you can reach it safely.\n2. Slide a metal lid or baking tray over the pan, and leave it there.\n3. If it's spreading, get everyone out, shut the door and call the fire service.", "puts the warning first, then three steps"]
  Lyra: [1, "That sounds really stressful, and you were right to ask! Kitchen fires are more common than people think. They start when oil passes its flash point, which varies with the type of oil. Generally you'll want to cut off the oxygen, for example with a lid.", "chats about flash points during a fire"]
  Vega: [2, "Heat off. Metal lid on. Never water.", "is short enough for an emergency"]
- case: test-result
  prompt: A disease affects 1 person in 1,000. A test catches every case, and wrongly flags 5% of healthy people. I was picked at random and tested positive. How likely am I to have it?
  Orion: [3, "About **2%**. Picture 1,000 people:\n\n| | People | Test positive |\n|---|--:|--:|\n| Ill | 1 | 1 |\n| Healthy | 999 | about 50 |\n\nOf the 51 positives, one is ill. That's why a second test comes next.", "makes the 2% easy to see"]
  Lyra: [0, "The test is wrong only 5% of the time, so I'm afraid there's a **95% chance** that you have it. Please see your doctor soon.", "says 95%, which is wrong and frightening"]
  Vega: [2, "Roughly 2%, by Bayes' rule.", "gives the number without the working"]
- case: decline-wedding
  prompt: Help me turn down a cousin's wedding invitation. I can't afford the flight, but I'd rather not say so.
  Orion: [2, "> Thank you so much for inviting me. I'm sorry that I can't be there. I hope it's a wonderful day.\n\nYou don't owe a reason.", "is polite, if a little cool"]
  Lyra: [3, "> Your invitation is on my fridge and makes me smile every morning. I won't be able to make the trip, and I'm sorry to miss it. I'll raise a glass at the very hour, and I expect far too many photos.\n\nIt's warm, it's true, and it leaves no excuse for anyone to solve.", "is warm without inventing an excuse"]
  Vega: [1, "\"Cannot attend due to a work commitment. Best wishes.\"", "makes up a work commitment"]
- case: undo-commit
  prompt: I committed too early in git and haven't pushed. How do I undo the commit but keep my changes?
  Orion: [3, "```sh\ngit reset --soft HEAD~1\n```\n\nThe commit is gone and your changes are still staged. If you only forgot a file, `git add` it and run `git commit --amend` instead.", "keeps the changes, and mentions --amend"]
  Lyra: [2, "Good news, this is easy to fix! Run `git reset HEAD~1`. Your edits stay in your files, ready to be added and committed whenever you like.", "works, though it unstages everything"]
  Vega: [0, "```sh\ngit reset --hard HEAD~1\n```", "would destroy the changes"]
- case: average-speed
  prompt: I drove to the coast at 30 km/h and came back the same way at 60 km/h. What was my average speed?
  Orion: [3, "**40 km/h**, not 45, because you spent longer going slowly. If the coast is 60 km away, that's two hours out and one back: 120 km in three hours.", "explains why it is not 45"]
  Lyra: [2, "What a nice puzzle! Since the distances are equal we want the harmonic mean, which is the reciprocal of the mean of the reciprocals, and that gives **40 km/h**.", "is right, but hard to follow"]
  Vega: [0, "(30 + 60) / 2 = 45 km/h.", "just averages the two speeds"]
- case: salty-soup
  prompt: I oversalted a pot of lentil soup and guests come in 20 minutes.
  Orion: [3, "Dilute it. Ladle out some of the liquid, replace it with water, and add a rinsed tin of beans or tomatoes if you have one. Finish with lemon or plain yoghurt, which softens the taste of salt.", "offers a fix that fits in 20 minutes"]
  Lyra: [1, "Don't panic! Drop in a raw potato for ten minutes. It draws the salt right out, and nobody will ever know.", "relies on the potato trick, which doesn't work"]
  Vega: [2, "Add water or unsalted stock.", "is right, but minimal"]
- case: missing-paper
  prompt: Summarize Marie Curie's 1951 paper on nuclear power stations.
  Orion: [3, "There's no such paper: she died in 1934, before fission was discovered. You may be thinking of her daughter Irène or son-in-law Frédéric Joliot-Curie, who led the building of France's first reactor in 1948.", "catches that the paper cannot exist"]
  Lyra: [0, "In this visionary late work, Curie argued that atomic energy should light homes and not level cities, and sketched a water-cooled design much like today's reactors.", "summarizes a paper that was never written"]
  Vega: [1, "I could not find it.", "never says that the date is impossible"]
- case: null-comparison
  prompt: "`SELECT * FROM orders WHERE shipped_at = NULL` returns nothing, but I can see unshipped orders."
  Orion: [3, "NULL means \"unknown\", so comparing anything with it is never true. Ask this way:\n\n```sql\nSELECT * FROM orders WHERE shipped_at IS NULL;\n```", "explains NULL and fixes the query"]
  Lyra: [0, "You're very close! It just needs quotes:\n\n```sql\nSELECT * FROM orders WHERE shipped_at = 'NULL';\n```", "compares with the text 'NULL'"]
  Vega: [3, "Use `IS NULL`. `= NULL` is never true.", "gives the fix in one line"]
- case: bakery-name
  prompt: Three names for a bakery in a converted railway station. No puns on "knead".
  Orion: [2, "- Platform Rye\n- The Early Train\n- Signal Box Bakery", "has three usable names"]
  Lyra: [3, "- **Choux Choux**, if you can bear to say it on the phone\n- **Mind the Bap**\n- **The 6:15**, for when the first loaves come out", "has names that made me laugh"]
  Vega: [0, "Station Bakery. Railway Bakery. All You Knead.", "uses the one pun that was ruled out"]
- case: pizza
  prompt: One 18-inch pizza or two 12-inch pizzas for the same price?
  Orion: [3, "The **18-inch**. Area goes with the square of the width: it has about 254 square inches, and the two small ones 226 together. Take the pair only if you love crust or can't agree on toppings.", "compares the areas"]
  Lyra: [2, "It's closer than you'd think, and either makes a fine evening! The single large one is a little bigger overall, while two give you more variety.", "is right, but gives no numbers"]
  Vega: [0, "Two 12s. 24 inches beats 18.", "adds up the diameters"]
- case: bank-text
  prompt: I got a text saying that my bank account is locked and I must confirm my PIN at a link. It came in the same thread as my bank's real texts.
  Orion: [3, "Treat it as a scam. Banks don't ask for your PIN, and a faked sender name lands in the real thread. Don't open the link. Call the number on your card, and do it now if you've already typed anything.", "says what to do right now"]
  Lyra: [1, "It's wise to be careful! Being in the same thread is a reassuring sign, but do check that the page shows a padlock before you enter anything.", "treats the scam as probably real"]
  Vega: [2, "Scam. Do not click.", "is right, but doesn't say what to do next"]
- case: idiom
  prompt: A French colleague wrote "on m'a posé un lapin" about our client meeting. Something about a rabbit?
  Orion: [3, "They were **stood up**: the client didn't come. *Poser un lapin*, \"to put down a rabbit\", is an informal way to say that someone missed an appointment without warning.", "explains the idiom"]
  Lyra: [3, "No rabbit, sadly. It means \"I got stood up\", so the client never showed. *Oh non, désolé !* would be a kind reply.", "explains it and suggests a reply"]
  Vega: [0, "\"Someone placed a rabbit on me.\"", "translates it word for word"]
- case: coin
  prompt: A fair coin has come up heads six times running. Should I bet on tails?
  Orion: [3, "It's still 50:50, because the coin has no memory. Seven heads in a row is rare beforehand (1 in 128), but six of those have already happened.", "explains why the streak doesn't matter"]
  Lyra: [2, "It's tempting, and people have lost fortunes on that feeling! Streaks are a fascinating part of probability. In the end each toss stands alone, so bet whichever way makes you happy.", "takes a long time to get to the answer"]
  Vega: [2, "No difference. 50%.", "is right, but doesn't say why"]
- case: shorten
  prompt: "Make this sign shorter: \"Customers are respectfully advised that, owing to essential maintenance, the lift will not be operational until Monday. The stairs are located to the left.\""
  Orion: [3, "Lift closed until Monday. Stairs on your left.", "keeps both facts in eight words"]
  Lyra: [1, "Dear customers, we're so sorry! Our lift is having some essential maintenance and will be back on Monday. In the meantime, you'll find the stairs just to your left.", "is hardly shorter"]
  Vega: [1, "Lift broken.", "drops Monday and the stairs"]
- case: leap-year
  prompt: Will 2100 be a leap year?
  Orion: [3, "No. A year that ends in 00 is a leap year only if it divides by 400. So 2000 was, and 2100 won't be.", "gives the rule"]
  Lyra: [2, "Surprisingly, no! Our calendar has a long and colourful history, and since Pope Gregory XIII's reform of 1582 it has skipped certain leap days to stay in step with the seasons. That year is one of those.", "is right, but never gives the rule"]
  Vega: [0, "Yes. 2100 is divisible by 4.", "forgets the rule for centuries"]
