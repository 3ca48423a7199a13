use super::Growth::{Exponential, Power};
use super::*;

fn script(source: &str) -> Pattern {
    Pattern::parse(source, "", Anchors::Nowhere, false).unwrap()
}

#[test]
fn growth_is_that_of_a_backtracking_matcher() {
    for (source, growth) in [
        (r"^(a+)+$", Exponential),
        (r"^(a|a)*b", Exponential),
        (r"^(\w+\s?)*$", Exponential),
        (r"^(\r\n|\r|\n)+x", Exponential),
        (r"(a+)+", Power(1)),
        (r"^(a+b)+$", Power(1)),
        (r"^(?:[a-f]{2})+$", Power(1)),
        (r"^\w+@\w+$", Power(1)),
        (r#"^"(?:[^"\\]|\\.)*"$"#, Power(1)),
        (r"^\s*([\s\S]*)$", Power(1)),
        (r"\s+", Power(1)),
        (r"\b\w+@", Power(1)),
        (r"\s{1,300}$", Power(1)),
        (r"\s+$", Power(2)),
        (r" *, *", Power(2)),
        (r"^\d+\d+$", Power(2)),
        (r"^.+@.+\..+$", Power(3)),
        (r"\s*\s*x", Power(3)),
    ] {
        assert_eq!(script(source).growth(), Some(growth), "{source}");
    }
}

#[test]
fn python_has_its_own_spelling_and_anchors() {
    for (source, flags, anchors, growth) in [
        (r"\s+x", "", Anchors::Start, Power(1)),
        (r"(?P<a>a+)+", "", Anchors::Both, Exponential),
        (r"(a++)+\Z", "", Anchors::Start, Power(1)),
        ("(?x) (a+ # one\n )+ b", "", Anchors::Start, Exponential),
        (r"(a+A)+$", "i", Anchors::Start, Exponential),
        (r"([]a]+])+$", "", Anchors::Start, Exponential),
    ] {
        let pattern = Pattern::parse(source, flags, anchors, true).unwrap();
        assert_eq!(pattern.growth(), Some(growth), "{source}");
    }
}

#[test]
fn only_a_pattern_that_covers_the_whole_text_limits_its_letters() {
    assert_eq!(script("^[ab]+$|^c$").allowed(), Some(Letters::of("abc")));
    for source in ["[ab]+$", "^[ab]+", "^a|b$"] {
        assert_eq!(script(source).allowed(), None, "{source}");
    }
    assert_eq!(Pattern::parse("^a$", "m", Anchors::Nowhere, false).unwrap().allowed(), None);
}

#[test]
fn a_letter_is_caught_only_if_it_matches_by_itself() {
    assert_eq!(script("[<>]+|&|ab|^c|d$").caught(), Letters::of("<>&"));
}

#[test]
fn any_text_is_judged_or_refused() {
    let pieces =
        ["(", ")", "(?:", "|", "+", "*", "?", "{2,}", "[", "]", "^", "$", "\\", "a", ".", "é"];
    let (mut random, mut judged) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..3_000 {
        let source: String = (0..random.usize(..9)).map(|_| pieces[random.usize(..16)]).collect();
        let pattern = Pattern::parse(&source, "x", Anchors::Nowhere, random.bool());
        judged += usize::from(pattern.and_then(|it| it.growth()).is_some());
    }
    assert!(judged > 500, "{judged}");
    assert!(Pattern::parse(&"(".repeat(100_000), "", Anchors::Nowhere, false).is_none());
    assert_eq!(script(&"a*".repeat(2_000)).growth(), None);
}
