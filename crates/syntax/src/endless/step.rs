//! Which way an assignment moves a number.

use std::collections::HashMap;

/// Variables that were seen to be numbers.
pub(super) type Values = HashMap<String, f64>;

#[derive(Clone, PartialEq)]
pub(super) enum Step {
    Up,
    Down,
    /// An operator and the text of its other operand, whose value is not known yet.
    By(String, String),
    Any,
}

/// What `name`, this assignment operator and `operand` do to `name`. `None` for nothing.
pub(super) fn step_of(name: &str, operator: &str, operand: &str) -> Option<Step> {
    let words: Vec<&str> = operand.split_whitespace().collect();
    let (operator, operand) = match (operator.trim_end_matches('='), &words[..]) {
        ("", &[first, operator, last]) if first == name => (operator, last),
        ("", _) => return Some(Step::Any),
        (operator, _) => (operator, operand),
    };
    match operand.parse::<u32>().map(|number| by(operator, number.into())) {
        Ok(Some(Step::Any)) | Err(_) => Some(Step::By(operator.into(), operand.into())),
        Ok(known) => known,
    }
}

pub(super) fn by(operator: &str, number: f64) -> Option<Step> {
    match operator {
        "+" | "-" if number == 0.0 => None,
        "*" | "/" if number == 1.0 => None,
        "+" | "-" if number.is_finite() => {
            Some(if (operator == "+") == (number > 0.0) { Step::Up } else { Step::Down })
        }
        _ => Some(Step::Any),
    }
}

/// Whether zero stays zero.
pub(super) fn keeps_zero(operator: &str, number: f64) -> bool {
    ["*", "/", "//", "<<", ">>", ">>>"].contains(&operator) && number.is_normal()
}

/// Of a number, a variable, or one sum, difference or product of two.
pub(super) fn value_of(text: &str, variable: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let term = |word: &str| word.parse::<i32>().map(f64::from).ok().or_else(|| variable(word));
    // Python's integers are exact beyond what a float holds.
    let exact = |word| term(word).filter(|it| it.abs() <= f64::from(i32::MAX));
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [only] => term(only),
        [left, "+", right] => Some(exact(left)? + exact(right)?),
        [left, "-", right] => Some(exact(left)? - exact(right)?),
        [left, "*", right] => Some(exact(left)? * exact(right)?),
        _ => None,
    }
}
