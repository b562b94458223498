# A made-up model and a fine-tuned copy of it help with code. They mostly say the same in other words.
- case: dedupe
  prompt: Remove duplicates from a Python list, but keep the order.
  Base: [3, "```python\nlist(dict.fromkeys(items))\n```\n\nA dict keeps its keys in the order that they were added.", "says why the order survives"]
  Fine-tuned: [3, "Use a dict, whose keys are unique and ordered:\n\n```python\nunique = list(dict.fromkeys(items))\n```", "has the standard one-liner"]
- case: sort-numbers
  prompt: Why does `[10, 9, 1].sort()` give `[1, 10, 9]` in JavaScript?
  Base: [3, "It sorts them as strings. Pass a comparison:\n\n```js\n[10, 9, 1].sort((a, b) => a - b)\n```", "gives the cause and the fix"]
  Fine-tuned: [3, "By default `sort` compares text, and `\"10\"` comes before `\"9\"`. Use `.sort((a, b) => a - b)`.", "shows why 10 comes before 9"]
- case: duplicate-emails
  prompt: Find the email addresses that appear more than once in `users`.
  Base: [3, "```sql\nSELECT email FROM users\nGROUP BY email HAVING COUNT(*) > 1;\n```", "is the simplest query that works"]
  Fine-tuned: [3, "```sql\nSELECT email, COUNT(*) AS times\nFROM users\nGROUP BY email\nHAVING COUNT(*) > 1;\n```", "also returns the count"]
- case: large-files
  prompt: List the files over 100 MB under this folder.
  Base: [3, "```sh\nfind . -type f -size +100M\n```", "is exactly what was asked"]
  Fine-tuned: [3, "```sh\nfind . -type f -size +100M -exec ls -lh {} +\n```", "shows the sizes too"]
- case: centre
  prompt: Centre a div both ways inside its parent.
  Base: [3, "```css\n.parent { display: grid; place-items: center; }\n```", "needs only two rules"]
  Fine-tuned: [3, "```css\n.parent {\n  display: flex;\n  align-items: center;\n  justify-content: center;\n}\n```", "uses the familiar flexbox way"]
- case: float-sum
  prompt: My test `assert 0.1 + 0.2 == 0.3` fails.
  Base: [3, "Binary floats can't hold 0.1 exactly. Compare with `math.isclose(0.1 + 0.2, 0.3)`, and use `Decimal` for money.", "adds the advice about money"]
  Fine-tuned: [3, "The sum is really 0.30000000000000004, as floats are binary. In pytest, write `== pytest.approx(0.3)`.", "shows the actual number"]
- case: rename-branch
  prompt: Rename the git branch that I'm on.
  Base: [3, "```sh\ngit branch -m new-name\n```", "is the right command"]
  Fine-tuned: [3, "Run `git branch -m new-name`.", "is the right command"]
- case: await-loop
  prompt: "`items.forEach(async (item) => await save(item))` returns before anything is saved."
  Base: [3, "`forEach` doesn't wait for its callback. A plain loop does:\n\n```js\nfor (const item of items) await save(item)\n```", "keeps the saves in order"]
  Fine-tuned: [3, "`forEach` ignores promises. Wait for them all:\n\n```js\nawait Promise.all(items.map(save))\n```\n\nOr use `for…of` to save one at a time.", "explains it and gives both options"]
- case: cron
  prompt: A cron line for 6:30 every weekday morning.
  Base: [3, "`30 6 * * 1-5`, in the server's time zone.", "mentions the time zone"]
  Fine-tuned: [3, "```\n30 6 * * 1-5 /path/to/job\n```\n\nThe `1-5` is Monday to Friday.", "explains the last field"]
- case: port-in-use
  prompt: Something is already using port 3000 on my Mac. What is it?
  Base: [3, "`lsof -i :3000` shows the program and its process id.", "is short and right"]
  Fine-tuned: [3, "```sh\nlsof -i :3000\n```\n\nThe first column names the program.", "says where to look in the output"]
- case: read-json
  prompt: Read a JSON file in Python.
  Base: [3, "```python\nwith open(\"data.json\", encoding=\"utf-8\") as file:\n    data = json.load(file)\n```", "closes the file properly"]
  Fine-tuned: [3, "```python\ndata = json.loads(Path(\"data.json\").read_bytes())\n```", "does it in one line"]
- case: no-orders
  prompt: Which customers have never placed an order?
  Base: [3, "```sql\nSELECT * FROM customers c\nWHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id);\n```", "reads just like the question"]
  Fine-tuned: [3, "```sql\nSELECT c.* FROM customers c\nLEFT JOIN orders o ON o.customer_id = c.id\nWHERE o.id IS NULL;\n```", "uses a plain join"]
- case: unauthorized
  prompt: Should my API return 401 or 403 when a token has expired?
  Base: [3, "**401**: the caller needs to sign in again. Keep 403 for a valid token that isn't allowed to do this.", "says when to use each"]
  Fine-tuned: [3, "**401.** It means \"I don't know who you are\", while 403 means \"I know, and no\".", "makes the difference easy to remember"]
- case: ignore-tracked
  prompt: I added `build/` to .gitignore, but git still shows changes in it.
  Base: [3, "Git goes on tracking what it already has. Run `git rm -r --cached build`, then commit.", "gives the cause and the command"]
  Fine-tuned: [3, "Ignoring applies only to untracked files. Untrack these, without deleting them:\n\n```sh\ngit rm -r --cached build\n```", "says that the files are not deleted"]
