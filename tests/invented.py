"""Libraries of made-up words, where the right categories are known by construction."""

import random

TOPICS = {
    "stars": ["comet", "nebula", "orbit", "quasar", "galaxy", "eclipse", "telescope", "planet"],
    "soups": ["broth", "lentil", "ladle", "simmer", "onion", "stock", "barley", "noodle"],
    "ships": ["hull", "anchor", "keel", "harbour", "rigging", "voyage", "sailor", "mast"],
    "songs": ["chorus", "ballad", "melody", "tenor", "lyric", "hymn", "rhythm", "choir"],
}
FILLER = ["study", "survey", "notes", "guide", "modern", "early", "general", "volume", "essays", "review"]


def invented_records(count, topics=TOPICS, language="en", second=0.3, noise=0.0, filler=FILLER, prefix="r"):
    """Each has words of its one or two topics. With the chance `noise`, its categories are drawn anew."""
    chance = random.Random(prefix)
    for number in range(count):
        own = chance.sample(sorted(topics), 2 if chance.random() < second else 1)
        words = [word for topic in own for word in chance.sample(topics[topic], 4)] + chance.sample(filler, 3)
        chance.shuffle(words)
        yield {
            "id": f"{prefix}{number}",
            "title": " ".join(words[:3]),
            "abstract": " ".join(words[3:]),
            "language": language,
            "categories": chance.sample(sorted(topics), len(own)) if chance.random() < noise else own,
        }
