"""What each term of the console means, for someone who meets it for the first time. `{% explain %}` shows these."""

from django.utils.translation import gettext_lazy as _

# By the key that a template uses: the term as pages spell it, and its meaning.
GLOSSARY = {
    "agreement": (
        _("agreement"),
        _(
            "How alike raters answer the same item, beyond what chance would give. It is Krippendorff’s alpha: "
            "1 is perfect agreement, and 0 is guessing."
        ),
    ),
    "amendment": (
        _("amendment"),
        _("A change to the protocol after the study has opened. It needs a reason, and the report lists it."),
    ),
    "anchor": (
        _("anchor"),
        _("An example with its right answer and the reason for it. Raters can read it beside the question."),
    ),
    "batch": (_("batch"), _("The tasks that a rater does between two breaks.")),
    "calibrated": (
        _("calibrated"),
        _("A judge is calibrated once its agreement with people is shown to lie above the bar that the protocol sets."),
    ),
    "case": (_("case"), _("One prompt, with what each system wrote for it.")),
    "dispute": (
        _("dispute"),
        _("An item on which raters disagree. A reviewer can resolve it by giving the final answer."),
    ),
    "exam": (_("exam"), _("A few gold items that a rater must get right before they can start on real tasks.")),
    "gate": (
        _("release gate"),
        _(
            "The study’s answer to “may the candidate ship?”: pass, fail or undecided. It follows the rule that was "
            "fixed before the study opened, and a pipeline can ask for it."
        ),
    ),
    "gold": (
        _("gold"),
        _(
            "Items whose right answer is known. They train raters, make up the exam, and are hidden among real tasks "
            "to check quality. They never enter the results."
        ),
    ),
    "guardrail": (
        _("guardrail"),
        _("A question on which the candidate must not be worse than allowed, even if it wins on the main question."),
    ),
    "interim check": (
        _("interim check"),
        _("A test of the result at a point that was planned beforehand. If it is clear by then, the study can stop."),
    ),
    "interval": (
        _("interval"),
        _(
            "The range in which the true value probably lies. It allows for having asked only these raters, about "
            "only these cases."
        ),
    ),
    "item": (_("item"), _("What a rater sees at once: one case, with one or more of its outputs.")),
    "judge": (_("judge"), _("A model or a metric that answers the study’s questions, to be compared with people.")),
    "judgment": (_("judgment"), _("One rater’s answers to one item.")),
    "kappa": (
        _("kappa"),
        _("Cohen’s kappa: how often two give the same answer, beyond chance. 1 is always, and 0 is guessing."),
    ),
    "masking": (
        _("masking"),
        _("Hiding the names of models and their makers in outputs, so that raters cannot tell who wrote them."),
    ),
    "pilot": (
        _("pilot"),
        _("A small trial run that shows where the instructions are unclear. Its answers enter no other study."),
    ),
    "power": (_("power"), _("The chance that the study finds a difference of this size, if there is one.")),
    "protocol": (
        _("protocol"),
        _("The study’s questions, rules and pay. It is frozen when the study opens, so that results cannot steer it."),
    ),
    "robustness": (
        _("robustness"),
        _(
            "How few raters or cases the verdict hangs on. Juryroom removes those that matter most, and compares the "
            "systems again. It is the worst case that was found, and does not mean that anyone rated badly."
        ),
    ),
    "seal": (
        _("sealed"),
        _("Nobody on the team can see which system leads until the study ends, so that nobody can stop it on a whim."),
    ),
    "simulated": (
        _("simulated rater"),
        _("A program that makes up answers, and not a person. Made-up answers say nothing about the real systems."),
    ),
    "slice": (_("slice"), _("The cases that share a value in a column of the uploaded file, such as one topic.")),
    "system": (_("system"), _("A model, a prompt or a version whose outputs are being judged.")),
    "tier": (
        _("tier"),
        _(
            "No system is shown to beat one in tier 1. Each system in a lower tier is beaten by at least one in the "
            "tier above, but not always by all of them."
        ),
    ),
}
