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
- case: count-words
  prompt: The three most common words in a Python string.
  Base: [3, "```python\nCounter(text.lower().split()).most_common(3)\n```", "ignores letter case"]
  Fine-tuned: [3, "```python\nfrom collections import Counter\n\nCounter(text.split()).most_common(3)\n```", "includes the import"]
- case: deep-copy
  prompt: Changing a nested value in `{...settings}` changes the original too.
  Base: [3, "Spreading copies only the top level. Use `structuredClone(settings)`.", "gives the cause in six words"]
  Fine-tuned: [3, "That's a shallow copy, so the inner objects are shared. For a deep one:\n\n```js\nconst copy = structuredClone(settings)\n```", "explains what is shared"]
- case: container-shell
  prompt: Get a shell inside a running Docker container.
  Base: [3, "```sh\ndocker exec -it my-container sh\n```", "works on small images too"]
  Fine-tuned: [3, "Find its name with `docker ps`, then run `docker exec -it NAME sh`.", "says how to find the name"]
- case: greedy-pattern
  prompt: My pattern `<.*>` matches the whole line, and not one tag.
  Base: [3, "`*` takes as much as it can. Make it lazy: `<.*?>`.", "makes the smallest change"]
  Fine-tuned: [3, "It runs on to the last `>`. Stop it at the first with `<[^>]*>`.", "says where the match stops"]
- case: follow-log
  prompt: Watch a log file, showing only the errors.
  Base: [3, "```sh\ntail -f app.log | grep ERROR\n```", "is easy to remember"]
  Fine-tuned: [3, "```sh\ntail -F app.log | grep -i error\n```\n\n`-F` keeps going when the log is rotated.", "copes with log rotation"]
- case: quoted-sql
  prompt: My query breaks when someone's name has an apostrophe. I build it with an f-string.
  Base: [3, "That's also an SQL injection hole. Pass the value separately:\n\n```python\ncursor.execute(\"SELECT * FROM users WHERE name = %s\", [name])\n```", "warns about injection first"]
  Fine-tuned: [3, "Use a parameter, and the driver does the quoting. It closes an injection hole too.\n\n```python\ncursor.execute(\"SELECT * FROM users WHERE name = %s\", (name,))\n```", "says who does the quoting"]
- case: ellipsis
  prompt: Cut a long title off with "…" in CSS.
  Base: [3, "```css\n.title { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }\n```", "has all three rules"]
  Fine-tuned: [3, "Set `text-overflow: ellipsis`. It works only together with `overflow: hidden` and `white-space: nowrap`.", "says that the rules only work together"]
- case: stash
  prompt: I need to switch branches, but my changes aren't ready to commit.
  Base: [3, "`git stash -u` puts them aside, new files included. `git stash pop` brings them back.", "remembers the new files"]
  Fine-tuned: [3, "```sh\ngit stash -u\ngit switch other-branch\n# later, back on this one\ngit stash pop\n```", "shows the whole round trip"]
- case: utc-now
  prompt: Python warns that `datetime.utcnow()` is deprecated.
  Base: [3, "Use `datetime.now(timezone.utc)`. Unlike the old call, its result knows its time zone.", "says what is different"]
  Fine-tuned: [3, "Replace it with `datetime.now(timezone.utc)`. You can't compare the result with a datetime that has no zone.", "warns about comparing them"]
- case: integer-division
  prompt: In PostgreSQL, `SELECT 1 / 3` gives 0.
  Base: [3, "Two integers give an integer. Write `1.0 / 3`.", "is as short as it can be"]
  Fine-tuned: [3, "Integer division drops the remainder. Cast one side: `1::numeric / 3`.", "works for columns too"]
