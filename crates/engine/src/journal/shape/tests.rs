use incisor_model::{Body, TestText};

use super::*;

/// A body is `{...}` and opens with its first letter. A test is `<title:...>`, and `@name;` a mention.
fn parts(_: &str, text: &str, is_of_tests: bool) -> Option<Parts> {
    let between = |open: char, close: char| {
        let span = move |(at, _): (usize, _)| {
            Span::new(at as u32, (at + text[at..].find(close).unwrap() + 1) as u32)
        };
        text.match_indices(open).map(span)
    };
    let inside = |span: Span| text[span.range()][1..].split([':', ';']).next().map(String::from);
    let body =
        |span: Span| Body { span, openings: vec![Span::new(span.start + 1, span.start + 2)] };
    let tests = between('<', '>').filter(|_| is_of_tests);
    Some(Parts {
        bodies: between('{', '}').map(body).collect(),
        tests: tests.map(|span| TestText { span, title: inside(span) }).collect(),
        mentions: between('@', ';').filter_map(inside).collect(),
    })
}

fn shape(text: &str) -> Shape {
    let secrets = Secrets::new([("PASSWORD".into(), "hunter2".into())]);
    Shape::new("", text, &parts("", text, true).unwrap(), &secrets)
}

fn source(text: &str) -> Source {
    let divided = Some((parts("", text, true).unwrap(), shape(text)));
    Source { path: String::new(), text: blake3::hash(text.as_bytes()), divided }
}

/// Of the first `piece` in `text`.
fn place(text: &str, piece: &str) -> String {
    let at = text.find(piece).unwrap() as u32;
    source(text).place_of(Span::new(at, at + piece.len() as u32))
}

#[test]
fn the_frame_is_all_but_bodies_tests_and_blanks_at_the_end() {
    let then = shape("a<t:1>b{x}c{y}d");
    for (now, is_same) in [
        ("a<t:1>b{longer}c{y}d\n", true),
        ("ab{x}c<u:2>{y}d", true),
        ("A<t:1>b{x}c{y}d", false),
        ("a<t:1>b{x}C{y}d", false),
        ("a<t:1>b{x}c{y}D", false),
        ("a<t:1>b{x}{y}cd", false),
        ("a<t:1>b{x}cd", false),
    ] {
        assert_eq!(then.edit_to(&shape(now)).is_some(), is_same, "{now}");
    }
}

#[test]
fn an_edit_lists_the_bodies_that_differ_and_the_tests_that_came_went_or_stayed() {
    let then = shape("{a}{b}{c}<one:1><two:2><three:3>");
    let now = shape("{a}{B}{c}<new:0><one:1><two:changed><three:3><last:4>");
    let Edit { bodies, removed, added, kept } = then.edit_to(&now).unwrap();
    assert_eq!((bodies, removed), (vec![1], vec![Some("two")]));
    assert_eq!((added, kept), (vec!["new", "two", "last"], vec!["one", "three"]));
}

#[test]
fn a_shape_holds_no_secret_and_short_digests() {
    let shape = shape("<takes hunter2:1> @hunter2;");
    assert_eq!(shape.tests[0].0.as_deref(), Some("takes [$PASSWORD]"));
    assert_eq!((shape.mentions, shape.frame.len()), (vec!["[$PASSWORD]".into()], 16));
}

#[test]
fn a_span_is_in_the_body_that_holds_all_of_it_and_opens_it_only_if_listed() {
    let source = source("a{bc}d{e}f");
    for (start, end, around, opened) in [
        (0, 1, None, None),
        (1, 5, Some(0), None),
        (2, 3, Some(0), Some(0)),
        (3, 4, Some(0), None),
        (3, 6, None, None),
        (7, 8, Some(1), Some(1)),
        (9, 10, None, None),
    ] {
        let span = Span::new(start, end);
        assert_eq!(
            (source.body_around(span), source.body_opened_by(span)),
            (around, opened),
            "{span:?}"
        );
    }
}

#[test]
fn a_place_outlives_edits_to_other_bodies_and_to_nothing_else() {
    for piece in ["x", "y", "z", "w"] {
        assert_eq!(place("x{a}y.z{.w}", piece), place("x{longer}y.z{.w}", piece), "{piece}");
    }
    assert_eq!(place("{a}{.w}", "w"), place("frame{a}{.w}", "w"));
    assert_ne!(place("{a}{.w}", "w"), place("{a}{,w}", "w"));
    assert_ne!(place("{a}y.", "y"), place("{a}y,", "y"));
}

#[test]
fn no_two_spans_have_one_place() {
    let mut source = source("ab{cd}ef{cd}gh");
    for _ in 0..2 {
        let spans =
            (0..14).flat_map(|start| (start + 1..=14).map(move |end| Span::new(start, end)));
        let places =
            std::collections::HashSet::<_>::from_iter(spans.map(|span| source.place_of(span)));
        assert_eq!(places.len(), 14 * 15 / 2);
        source.divided = None;
    }
}

#[test]
fn a_survey_takes_planned_sources_test_files_and_those_that_had_a_shape() {
    let root = tempfile::tempdir().unwrap();
    let text = "{a}<t:1>";
    let mut now = Header::default();
    for name in ["source", "saved", "test", "same", "edited", "other"] {
        std::fs::write(root.path().join(name), text).unwrap();
        now.files.insert(name.into(), "now".into());
    }
    let known = [("same", "now"), ("edited", "then"), ("gone", "then"), ("saved", "now")];
    let known = known.map(|(name, of)| (name.into(), Shape { of: of.into(), ..shape("{a}{b}") }));
    let file = |(path, text): (&str, &str)| SourceFile {
        path: path.into(),
        language: String::new(),
        text: text.into(),
        mutants: Vec::new(),
    };
    let files = [("source", text), ("saved", "{as planned}")].map(file);
    let division = Division { test_files: &["test".into(), "source".into()], parts };
    let (shapes, sources) =
        survey(root.path(), &now, &known.into(), &files, &division, &Secrets::default());
    let found = shapes.iter().map(|(name, shape)| (&**name, shape.bodies.len(), shape.tests.len()));
    assert_eq!(
        Vec::from_iter(found),
        [("edited", 1, 0), ("same", 2, 0), ("source", 1, 0), ("test", 1, 1)]
    );
    assert!(sources["source"].divided.is_some() && sources["saved"].divided.is_none());
}
