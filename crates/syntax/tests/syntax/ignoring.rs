//! Mutants that are listed but not run.

use incisor_syntax::{Options, mutations};

use crate::support::describe;

fn list(text: &str, options: &Options) -> String {
    let found = mutations("a.jsx", text, options).unwrap();
    found.iter().map(|mutation| describe(text, mutation) + "\n").collect()
}

#[test]
fn an_ignore_comment_covers_its_line_or_the_next_construct() {
    let text = r#"a = "line"; // incisor: ignore cosmetic
a = "live";
// incisor: ignore
// A second comment.
function whole() {
  return "inside";
}
a = {
  /* incisor: ignore: one member */
  first: "member",
  second: "live",
  // incisor: ignore nothing follows
};
a = b
  // incisor: ignore one link
  .slice("link")
  .concat("live");
a = <p>
  {/* incisor: ignore markup */}
  <b title={"element"} />
  <i title={"live"} />
</p>;
a = "// incisor: ignore"; // incisor: ignored
"#;
    insta::assert_snapshot!("own_comments", list(text, &Options::default()));
}

#[test]
fn stryker_comments_disable_and_restore_operators() {
    let text = r#"// Stryker disable next-line StringLiteral, booleanliteral: why not
a = ["next", true];
a = "live";
// Stryker disable all
a = "off";
// Stryker restore next-line all
a = "live";
/* Stryker restore BooleanLiteral */
a = ["off", true];
// Stryker restore all
// Stryker disable next-line LogicalOperator
a = b
  ?? "live";
"#;
    insta::assert_snapshot!("stryker_comments", list(text, &Options::default()));
}

#[test]
fn an_excluded_operator_is_still_listed() {
    let options =
        Options { excluded_operators: vec!["BooleanLiteral".into()], ..Options::default() };
    assert_eq!(
        list("a = true, b = 'x'", &options),
        "1 BooleanLiteral: «true» to «false» [The operator BooleanLiteral is excluded]\n\
         1 StringLiteral: «'x'» to «''»\n"
    );
}
