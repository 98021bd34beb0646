"""An evaluation in a few plain sentences, for the terminal and for the top of the report."""

from awkwardly.evaluation.records import Evaluation


def findings(found: Evaluation) -> list[str]:
    """The most telling first."""
    if found.confusion is None or found.reply_auc_range is None:
        return [f"There is too little history to evaluate: {found.too_thin}."]
    low, high = found.reply_auc_range
    flagged = found.confusion.flagged_answered + found.confusion.flagged_unanswered
    sentences = [
        f"The top quarter of your inbox held {found.top_quarter:.0%} of the mail you answered.",
        f"An answered message ranked above an unanswered one {found.reply_auc:.0%} of the time (AUC, likely"
        f" between {low:.0%} and {high:.0%}). Going by how often you answer each sender gives"
        f" {found.baselines[0].auc:.0%}.",
        f"It marked {flagged:,} as needing an answer. You answered {found.flag_precision:.0%} of those, and they"
        f" were {found.flag_recall:.0%} of all that you answered."
        if flagged
        else "It marked nothing as needing an answer.",
    ]
    if (room := found.judged // 4 / found.answered) < 0.995:
        sentences.insert(1, f"You answer so much of your mail that a quarter has room for only {room:.0%}.")
    if (caught := found.caught) and caught.chased:
        sentences.append(
            f"People had to ask you again for {caught.chased:,} of their requests. It would have listed"
            f" {caught.chased_listed:,} of those on arrival."
        )
    if caught and caught.past_due:
        sentences.append(
            f"Of the requests that it would have listed with a day, you left {caught.past_due:,} unanswered past it."
        )
    if matching := found.suggestions:
        sentences.append(
            f"A suggestion did what your reply did in {matching.match:.0%} of the {matching.replies:,} replies"
            f" that open with a short, common phrase. Your three commonest would have in {matching.fixed_three:.0%}."
        )
    return sentences
