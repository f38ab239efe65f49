"""Derive and certify a model's runtime bound, or with no FILE show Diochnos's parameters.

examples:
  evocert bounds standard-models --model jump
  evocert bounds standard-models --model onemax-offspring --set n=10..1000 --set lam=20
  evocert bounds --n 100 --p 1/3 --eps 0.01
"""

from argparse import ArgumentParser, Namespace

from checks.diochnos.evolution.parameters import bounds
from checks.diochnos.evolution.views import format_bounds
from checks.support.terminal import print_result
from evocert.cli.evolution_options import add_setup_flags, get_setup_keywords, has_model_file
from evocert.cli.model_options import add_model_flags
lazy from checks.runtime.bounds import derive_bounds
lazy from checks.runtime.settings import parse_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add_setup_flags(parser, target=False, is_required=False)


def run(args: Namespace) -> int:
    if has_model_file(args):
        result = derive_bounds(args.file, model=args.model, set=parse_settings(args.set))
        return print_result(result, args.json)
    return print_result(bounds(**get_setup_keywords(args)), args.json, format_bounds)
