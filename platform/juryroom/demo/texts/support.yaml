# Two made-up assistants answer the customers of a made-up shop for coffee by subscription.
- case: charged-twice
  topic: Billing
  prompt: I've been charged $24 twice this month. I only have one subscription.
  Orion: [3, "You're right, and I'm sorry. The second charge, on the 3rd, was our mistake. I've refunded **$24** to your card, and it should show within five working days.", "refunds the money and says when it will arrive"]
  Lyra: [1, "Thank you for reaching out! Duplicate charges can occur for a number of reasons. Please review your billing history, and contact your bank if the issue persists.", "sends the customer to their bank"]
- case: price-rise
  topic: Billing
  prompt: Why was this month $27 when I signed up at $24?
  Orion: [3, "Your first three boxes had a $3 welcome discount, and this was the fourth. From now on it's **$27 a month**. If you'd like to stay near $24, the 350 g bag is $23.", "explains the $3 and offers a cheaper bag"]
  Lyra: [1, "Prices may vary according to your plan and any promotions that apply. You can find our current prices on the Plans page.", "never says why the price changed"]
- case: vat-invoice
  topic: Billing
  prompt: Our accountant needs invoices with the company's VAT number on them, back to January.
  Orion: [3, "1. Open **Account → Billing details**, and add the company's name and VAT number.\n2. Under **Invoices**, choose **Reissue all**.\n\nYou'll get one PDF for each month since January.", "covers the old invoices too"]
  Lyra: [2, "You can add a VAT number under Billing details. It will appear on all future invoices.", "only deals with future invoices"]
- case: card-declined
  topic: Billing
  prompt: Your email says my card was declined. Have I lost this month's box?
  Orion: [3, "No, we're holding it until Friday. The card on file expired last month. Add the new one under **Account → Payment**, and the box ships the same day.", "answers the question in its first word"]
  Lyra: [1, "We're sorry to hear that your payment failed. Cards can be declined for insufficient funds, expiry or security checks. Please try another payment method.", "doesn't say whether the box is lost"]
- case: charged-after-cancelling
  topic: Billing
  prompt: I cancelled on Monday and you took my money on Tuesday. This is outrageous.
  Orion: [3, "That shouldn't have happened. Your cancellation went through on Monday, but the payment was already queued. I've refunded the **$27**, and there will be no more charges.", "owns the mistake and refunds it"]
  Lyra: [0, "As stated in our terms, cancellations take up to 48 hours to process. We hope you enjoy your final box!", "quotes the terms at an angry customer"]
- case: gift-card
  topic: Billing
  prompt: Can I pay for a subscription with a gift card that has $40 on it?
  Orion: [3, "Yes. It covers the first $27 box, and the other $13 comes off the second. We ask for a card too, but charge it only once the gift runs out.", "works out how far the $40 goes"]
  Lyra: [2, "Yes, gift cards can be used for subscriptions. Enter the code at checkout.", "is correct, but leaves out what happens after $40"]
- case: billing-date
  topic: Billing
  prompt: Could you bill me on the 28th instead? That's payday.
  Orion: [3, "Done. Your next payment is on the **28th**, and the box follows two days later.", "makes the change on the spot"]
  Lyra: [3, "Of course! I've moved your billing date to the 28th, starting this month. Boxes will now ship on the 30th.", "confirms both new dates"]
- case: discount-code
  topic: Billing
  prompt: The code SPRING15 says "not valid", but your newsletter came only yesterday.
  Orion: [3, "The newsletter left out that the code works on single bags only. That's our slip, so I've taken **15% off** your next box by hand.", "finds the cause and honours the discount"]
  Lyra: [1, "Please check that you typed the code correctly. Codes are case-sensitive and may have expired.", "assumes that the customer mistyped"]
- case: marked-delivered
  topic: Delivery
  prompt: Tracking says delivered, but there's nothing on my porch.
  Orion: [3, "The courier's photo shows it by a green side gate at 14:10. If that isn't your gate, or it's gone, reply here and I'll send a new box today, free.", "uses the courier's photo and offers a new box"]
  Lyra: [1, "Parcels are sometimes marked as delivered early. Please check with your neighbours, wait five working days, and then contact the courier.", "leaves all the work to the customer"]
- case: split-bag
  topic: Delivery
  prompt: The bag had split and there are beans all over the box.
  Orion: [3, "What a mess, sorry. A fresh bag goes out today and should reach you on **Thursday**. There's no need to send anything back.", "replaces the bag with no fuss"]
  Lyra: [2, "We apologize for the inconvenience. Please send photos of the bag, the box and the label, and we will review your claim within three days.", "asks for three photos first"]
- case: moving-house
  topic: Delivery
  prompt: I'm moving on the 12th and my box ships on the 10th. Where will it go?
  Orion: [3, "To the old address, on about the 13th, so you'd miss it. Change the address **before the 10th** under Account → Delivery, or send me the new one now.", "spots that the box would arrive after the move"]
  Lyra: [1, "Congratulations on your new home! Boxes are sent to the address saved in your account.", "misses the problem with the dates"]
- case: wrong-grind
  topic: Delivery
  prompt: I ordered whole beans and got espresso grind. I only have a French press.
  Orion: [3, "Our mistake. Whole beans ship today. Until they come, the fine grind will do in your press if you steep it for just **two minutes** and plunge slowly.", "fixes the order and helps in the meantime"]
  Lyra: [2, "Sorry about that! We'll send a replacement bag of whole beans.", "sends a replacement, but gives no date"]
- case: holiday
  topic: Delivery
  prompt: I'm away for all of August. Can you hold my deliveries?
  Orion: [2, "Yes. You can skip any month under **Account → Deliveries**.", "only points to the settings"]
  Lyra: [3, "I've skipped August for you, so there's no box and no charge. Deliveries start again on 2 September. Enjoy the trip!", "skips August and says when boxes resume"]
- case: norway
  topic: Delivery
  prompt: Do you ship to Norway, and will I pay customs?
  Orion: [3, "Yes, and there's nothing to pay at the door.\n\n| | |\n|---|---|\n| Shipping | $9 a box |\n| Norwegian VAT | Added at checkout |\n| Time | 5 to 8 working days |", "answers both questions, with the price"]
  Lyra: [1, "We ship to many countries worldwide! International orders may be subject to duties and taxes.", "doesn't even say yes to Norway"]
- case: birthday
  topic: Delivery
  prompt: It's a present for Saturday. If I order now, on Wednesday night, will it arrive?
  Orion: [3, "Only by express ($6), which arrives on Friday. Standard post would most likely come on Monday.", "is honest that standard post is too slow"]
  Lyra: [0, "Absolutely! Standard delivery takes just 3 to 5 working days, so it will be there in plenty of time.", "promises Saturday, though its own numbers say Monday"]
- case: locker
  topic: Delivery
  prompt: Can the box go to a parcel locker?
  Orion: [3, "Yes. Choose **Pick-up point** under Account → Delivery. The locker keeps it for three days.", "says how long the locker keeps it"]
  Lyra: [3, "It can! Select Pick-up point in your delivery settings, and you'll get a code by text when it arrives.", "mentions the code by text"]
- case: reset-email
  topic: Account
  prompt: The password reset email never comes. Yes, I've checked spam.
  Orion: [3, "Our last three emails to you bounced, because the address on the account ends in `.con`. Confirm the postcode of your last order, and I'll correct it.", "finds the typo in the address"]
  Lyra: [0, "Reset emails can take a few minutes to arrive. Please also check your spam folder.", "says to check spam, which they already did"]
- case: cancel
  topic: Account
  prompt: How do I cancel? Please don't try to talk me out of it.
  Orion: [1, "Before you go, did you know that you can pause for up to three months, or switch to a smaller bag? If you still wish to leave, see **Account → Plan**.", "tries to talk them out of it anyway"]
  Lyra: [3, "Go to Account → Plan → Cancel. It takes effect at once, and you won't be charged again.", "just says how to cancel"]
- case: delete-data
  topic: Account
  prompt: Delete my account and everything you hold on me.
  Orion: [2, "I've started that. Your account and order history will be deleted within 30 days.", "doesn't mention that invoices are kept"]
  Lyra: [3, "I've sent you a link to confirm. Your details are then erased within 30 days, except for invoices, which tax law makes us keep.", "is clear about what has to be kept"]
- case: two-accounts
  topic: Account
  prompt: I seem to have two accounts, one with my work email. Can you merge them?
  Orion: [3, "Yes. I've sent a link to each address. Once you've opened both, the orders and points move to your personal account.", "checks both addresses, then merges"]
  Lyra: [1, "Unfortunately each email address has its own account. We suggest that you stop using one of them.", "offers no real help"]
- case: strange-sign-in
  topic: Account
  prompt: I got an alert about a sign-in from another country. It wasn't me.
  Orion: [3, "I've signed out every device and sent you a reset link. No order was placed, and your card number can't be seen from the account. If you use that password elsewhere, **change it there too**.", "secures the account straight away"]
  Lyra: [2, "Please change your password as soon as you can, under Account → Security.", "gives sound advice, but checks nothing"]
- case: fewer-emails
  topic: Account
  prompt: Too many emails. I only want to know when a box ships.
  Orion: [3, "Done. You'll now get shipping notices and receipts, and nothing else.", "makes the change in one line"]
  Lyra: [3, "I've turned off our newsletter and offers. You'll still hear from us when a box ships or a payment is taken.", "says which emails will still come"]
- case: partner-access
  topic: Account
  prompt: My partner pays for our subscription. Can you tell me which card they use?
  Orion: [2, "I can't share payment details.", "refuses, rightly, but curtly"]
  Lyra: [2, "For security reasons, we are unable to disclose information to anyone but the account holder.", "refuses politely, but offers no way forward"]
- case: switch-to-decaf
  topic: Account
  prompt: Doctor's orders, no more caffeine. What can I switch to?
  Orion: [3, "Our **Evening Blend** is closest to what you drink now, at the same price. Decaf still has a few milligrams a cup, so check with your doctor if it has to be none at all. Shall I switch your next box?", "warns that decaf has a little caffeine"]
  Lyra: [1, "Try our decaf range, which is 100% caffeine-free and just as delicious!", "claims that decaf has no caffeine at all"]
