from django import template

from studies.models import Study
from studies.pages.export_dialog import FORMATS, Offer, offers_for
from tenancy.models import Member

register = template.Library()


@register.simple_tag
def export_offers(study: Study, member: Member) -> list[Offer]:
    return offers_for(study, member)


@register.simple_tag
def export_formats() -> dict[str, str]:
    return FORMATS
