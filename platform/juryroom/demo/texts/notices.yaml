# Eight made-up models sum up a notice in one line. Some get it wrong on purpose.
- case: water
  prompt: "Sum this up in one line, for a phone notification.\n\n> The water will be off in Blocks A and B on Tuesday from 9:00 to 13:00 while a valve is replaced. Block C is not affected. Run the cold tap for a minute afterwards."
  Orion: [3, "No water in Blocks A and B on Tuesday, 9:00 to 13:00."]
  Altair: [3, "Blocks A and B: water off Tuesday 9:00–13:00. Run the cold tap after."]
  Lyra: [2, "Water is off on Tuesday from 9:00 to 13:00."]
  Deneb: [2, "A valve is being replaced on Tuesday, so Blocks A and B lose water."]
  Vega: [1, "Plumbing work is planned for Tuesday."]
  Mira: [2, "Water off in A and B on Tuesday morning."]
  Rigel: [0, "All blocks will be without water on Tuesday."]
  Castor: [1, "Remember to run your cold tap."]
- case: flight
  prompt: "Sum this up in one line, for a phone notification.\n\n> Flight 482 to Lisbon now leaves at 19:40 instead of 17:15, from gate 22. Check-in still closes at 16:30. Meal vouchers are at the desk."
  Orion: [3, "Lisbon flight delayed to 19:40, gate 22. Check-in still closes at 16:30."]
  Altair: [2, "Flight 482 now leaves at 19:40 from gate 22."]
  Lyra: [3, "Flight 482 leaves at 19:40, but check in by 16:30 as planned."]
  Deneb: [2, "Your Lisbon flight is delayed until 19:40."]
  Vega: [1, "Flight 482 is delayed. Vouchers are available."]
  Mira: [1, "There are changes to your flight."]
  Rigel: [1, "Collect a meal voucher at the desk."]
  Castor: [0, "Flight 482 is delayed, so you can check in until 19:40."]
- case: outage
  prompt: "Sum this up in one line, for a phone notification.\n\n> Checkout failed for about 12% of customers between 10:02 and 10:49, after a certificate expired. It has been renewed. Nobody was charged for a failed order."
  Orion: [3, "Fixed: checkout failed for 12% of customers for 47 minutes. Nobody was wrongly charged."]
  Altair: [3, "An expired certificate broke 12% of checkouts from 10:02 to 10:49. Now fixed."]
  Lyra: [2, "Checkout is working again after a 47-minute fault."]
  Deneb: [1, "A certificate has been renewed."]
  Vega: [2, "Some checkouts failed this morning. It's fixed."]
  Mira: [1, "We had an incident with checkout."]
  Rigel: [0, "Checkout was down for everyone for 12 minutes."]
  Castor: [0, "12% of customers were charged for failed orders."]
- case: recall
  prompt: "Sum this up in one line, for a phone notification.\n\n> We are recalling 400 g jars of green pesto with a best-before date of 14 June, as they may contain peanuts that are not on the label. Return them for a refund. No receipt is needed."
  Orion: [3, "Peanut risk: return 400 g green pesto dated 14 June for a refund."]
  Altair: [3, "Recall: green pesto (400 g, 14 June) may contain peanuts."]
  Lyra: [2, "Green pesto is recalled because it may contain peanuts."]
  Deneb: [2, "Return 400 g green pesto dated 14 June. No receipt needed."]
  Vega: [1, "You can get a refund on pesto."]
  Mira: [1, "A product is being recalled over its label."]
  Rigel: [1, "Pesto recall: see the shop for details."]
  Castor: [0, "Green pesto expires on 14 June."]
- case: meeting
  prompt: "Sum this up in one line, for a phone notification.\n\n> The team agreed to move the launch from 3 to 17 March so that the security review can finish. The price stays at $12. Marketing will redo the schedule by Friday."
  Orion: [2, "The launch moves to 17 March."]
  Altair: [3, "Launch moves to 17 March for the security review. Price stays $12."]
  Lyra: [3, "Launch delayed two weeks, to 17 March. New schedule by Friday."]
  Deneb: [2, "The security review delays the launch by two weeks."]
  Vega: [2, "Launch on 17 March at $12."]
  Mira: [0, "The launch failed its security review."]
  Rigel: [1, "The team discussed the launch and the price."]
  Castor: [1, "Marketing has a task for Friday."]
- case: school-trip
  prompt: "Sum this up in one line, for a phone notification.\n\n> Thursday's trip to the science museum leaves at 8:15, half an hour before school starts. Children need a packed lunch and a raincoat. They are back at the usual time."
  Orion: [3, "Museum trip Thursday: be there by 8:15 with lunch and a raincoat."]
  Altair: [2, "Thursday's trip leaves early, at 8:15."]
  Lyra: [2, "Pack lunch and a raincoat for Thursday's museum trip."]
  Deneb: [3, "Thursday: 8:15 start, packed lunch, raincoat. Usual pick-up."]
  Vega: [1, "There is a school trip this week."]
  Mira: [2, "The museum trip leaves at 8:15. Bring lunch."]
  Rigel: [0, "School starts half an hour late on Thursday."]
  Castor: [1, "Children will be back at the usual time."]
- case: api
  prompt: "Sum this up in one line, for a phone notification.\n\n> Version 1 of the API stops working on 30 September. Version 2 has the same endpoints, but returns dates in ISO 8601 and pages lists 100 at a time. Existing keys keep working."
  Orion: [3, "Move to API v2 by 30 September. Dates and paging change, and keys don't."]
  Altair: [3, "API v1 ends on 30 September. V2 has ISO dates and pages of 100."]
  Lyra: [2, "API v1 stops working on 30 September."]
  Deneb: [2, "Switch to API v2 before October."]
  Vega: [1, "A new version of the API is available."]
  Mira: [1, "Dates are now in ISO 8601."]
  Rigel: [1, "Your API keys keep working."]
  Castor: [0, "Your API keys expire on 30 September."]
- case: savings
  prompt: "Sum this up in one line, for a phone notification.\n\n> From 1 May, the rate on your savings account falls from 3.1% to 2.6%. Fixed-term deposits are not affected. You may withdraw your money at any time without a fee."
  Orion: [3, "Your savings rate falls from 3.1% to 2.6% on 1 May."]
  Altair: [2, "Your savings rate falls on 1 May. Withdrawals are free."]
  Lyra: [2, "Savings will earn 2.6% from May."]
  Deneb: [1, "We're updating our interest rates."]
  Vega: [3, "From 1 May, savings earn 2.6%, down from 3.1%. Fixed terms stay."]
  Mira: [1, "You can withdraw your savings without a fee."]
  Rigel: [0, "Your savings rate falls by 2.6% in May."]
  Castor: [0, "Good news: your savings now earn 2.6%!"]
- case: trains
  prompt: "Sum this up in one line, for a phone notification.\n\n> No trains run between Central and the airport this weekend. Buses leave from stop F every 15 minutes and take about 25 minutes longer. Train tickets are valid on them."
  Orion: [3, "No airport trains this weekend. Take the bus from stop F, and allow 25 minutes more."]
  Altair: [3, "Buses replace airport trains this weekend: stop F, 25 minutes slower."]
  Lyra: [3, "Airport by bus only this weekend, from stop F. Leave 25 minutes earlier."]
  Deneb: [2, "Buses replace airport trains this weekend."]
  Vega: [1, "Expect disruption this weekend."]
  Mira: [2, "No trains to the airport this weekend."]
  Rigel: [1, "Train tickets are valid on buses."]
  Castor: [0, "Airport trains run every 15 minutes this weekend."]
- case: trial
  prompt: "Sum this up in one line, for a phone notification.\n\n> In a trial with 240 office workers, standing desks cut sitting time by an hour a day. Back pain did not change measurably over the six months."
  Orion: [3, "Standing desks cut sitting by an hour a day, with no clear effect on back pain."]
  Altair: [2, "Standing desks meant less sitting, but the same back pain."]
  Lyra: [1, "A trial looked at standing desks and back pain."]
  Deneb: [2, "Office workers with standing desks sat an hour less a day."]
  Vega: [2, "Standing desks didn't measurably help back pain in a trial."]
  Mira: [1, "240 office workers tried standing desks."]
  Rigel: [0, "Standing desks are proven to be useless."]
  Castor: [0, "Standing desks cure back pain in six months."]
- case: library
  prompt: "Sum this up in one line, for a phone notification.\n\n> The library closes for repairs from 6 to 20 November. Loans that fall due in that time are extended to 27 November. The return box and e-books stay available."
  Orion: [3, "Library closed 6–20 November. Loans due then are extended to the 27th."]
  Altair: [3, "Closed 6–20 November. Keep your books until the 27th, or use the return box."]
  Lyra: [2, "The library is closed from 6 to 20 November."]
  Deneb: [2, "Library shut for two weeks from 6 November. E-books still work."]
  Vega: [1, "The library is having repairs."]
  Mira: [0, "Return all books by 6 November."]
  Rigel: [1, "E-books are available in November."]
  Castor: [1, "Some loans have been extended."]
- case: storm
  prompt: "Sum this up in one line, for a phone notification.\n\n> Gusts of up to 100 km/h are expected along the coast from 22:00 tonight until 6:00. Bring in garden furniture and avoid the sea front. Inland areas will see only rain."
  Orion: [3, "Coast: 100 km/h gusts from 22:00 to 6:00. Secure loose things and avoid the sea front."]
  Altair: [2, "Strong winds on the coast tonight. Stay off the sea front."]
  Lyra: [3, "Gusts to 100 km/h on the coast from 22:00. Bring furniture in."]
  Deneb: [2, "Gusts of 100 km/h are expected tonight."]
  Vega: [2, "A stormy night on the coast, and rain inland."]
  Mira: [1, "Bad weather is on its way."]
  Rigel: [1, "Bring in your garden furniture."]
  Castor: [0, "Only rain is expected tonight."]
