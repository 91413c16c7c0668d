"""Sheet files written without `solution=` build as they always have."""

import csv
import io

BUILD = ("build", "--format", "tex", "--variants", 3, "--seed", 7)


def test_positional_quiz_equals_the_explicit_one(run_command, root, samples_directory, working_directory, read_outputs):
    assert run_command(*BUILD, root / "docs/examples/quiz.py", "--out", "explicit").exit_code == 0
    assert run_command(*BUILD, samples_directory / "positional/quiz.py").exit_code == 0
    assert read_outputs() == {path.name: path.read_bytes() for path in (working_directory / "explicit").iterdir()}


def test_seed_gives_the_recorded_variants(run_command, samples_directory, read_outputs):
    assert run_command(*BUILD, samples_directory / "positional/starter.py").exit_code == 0
    rows = csv.DictReader(io.StringIO(read_outputs()["starter-answers.csv"].decode("utf-8-sig")))
    assert [row["exact"] for row in rows if row["problem"] == "2"] == ["14", "'-3/2", "0", "1", "7", "'-1/2"]


def test_manual_examples_keep_their_questions_on_the_handout(run_command, samples_directory, read_outputs):
    assert run_command("build", "--format", "tex", samples_directory / "positional/manual.py").exit_code == 0
    handout, key = (read_outputs()[f"manual-{kind}.tex"].decode() for kind in ("handout", "solutions"))
    assert [text for text in ("likeliest payoff?", "52 & 53", "over 36 minutes?") if text not in handout] == []
    assert [(text in handout, text in key) for text in ("4.75", "not even", "50.5", "0.06681")] == [(False, True)] * 4
