# %% [markdown]
# # A bag of words
#
# Classify email from a bag of words with the lasso.
#
# The messages are generated, not real. Each mixes everyday words, a few words of its class, now and then a word of
# another class, and reference numbers that make the vocabulary far larger than the number of messages.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

everyday = ["the", "a", "to", "and", "you", "it", "is", "for", "on", "this", "we", "please", "today", "now"]
topics = {
    "home": ["dinner", "mum", "weekend", "birthday", "garden", "school", "holiday", "film", "love", "picnic"],
    "spam": ["winner", "free", "prize", "click", "offer", "cash", "urgent", "claim", "discount", "guaranteed"],
    "work": ["meeting", "report", "deadline", "budget", "client", "agenda", "draft", "review", "invoice", "project"],
}
topical = [word for words in topics.values() for word in words]


def message(kind):
    words = [*sample(everyday, 12, replace=True), *sample(topics[kind], 2, replace=True), *sample(topical, 3)]
    words += [f"ref{number}" for number in sample(100_000, 5).to_numpy()]
    return " ".join(sample(words)).capitalize() + "."


set_seed(1)
kinds = sample(list(topics), 1200, replace=True)
texts = [message(kind) for kind in kinds]
print(f"A {kinds[0]} message: {texts[0]}\n")

# %% [markdown]
# The vocabulary comes from the training messages alone. Words that only the test messages have are ignored.

# %%
train = sample(1200, 900)
bag = bag_of_words(rows(texts, train))
new_bag = bag.transform(rows(texts, -train))
print(bag)

# %% [markdown]
# There are more words than messages, so the fit needs a penalty. Cross-validation chooses it. All the columns are
# counts, so we do not standardise them. That would favour the rarest words, which here are noise.

# %%
labels = rows(kinds, train)
cv = cv_glmnet(bag, labels, nfolds=5, family="multinomial", nlambda=30, standardize=False)
print(cv)
plot(cv).figure.savefig(pictures / "messages_cv.png")

# %% [markdown]
# The coefficients have a row for each word and a column for each class.

# %%
weights = coef(cv).drop("(Intercept)")
print(f"\nThe lasso keeps {(weights != 0).any(axis=1).sum()} of {len(weights)} words. The strongest:")
for kind in topics:
    print(f"{kind}: {', '.join(weights[kind].nlargest(5).index)}")

# %%
predicted = predict(cv, new_bag, type="class")
truth = rows(kinds, -train)
print()
print(table(predicted, truth))
print(f"\nTest accuracy: {mean(predicted == truth):.3f}\n")

unseen = bag.transform(["Claim your FREE prize now!", "Draft agenda for the budget meeting"])
rprint(predict(cv, unseen, type="response"), digits=3)

# %% [markdown]
# A spam filter by naive Bayes. A higher cutoff sends fewer good messages to the spam folder, and catches less spam.

# %%
is_spam = ifelse(labels == "spam", "spam", "ham")
common = bag_of_words(rows(texts, train), min_count=3)  # Thousands of words that occur once would drown the others.
bayes = naiveBayes(common, is_spam, laplace=1)
new_words = common.transform(rows(texts, -train))
for cutoff in 0.5, 0.9:
    print(f"\nNaive Bayes at cutoff {cutoff}:")
    print(table(filtered=predict(bayes, new_words, type="class", cutoff=cutoff), truth=truth))
