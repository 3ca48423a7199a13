//! Logs how conditions and comparisons turn out, for the infection check.
//!
//! The functions ask nothing of their types, so they cannot change what the compiler infers.

use std::any::type_name;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use super::{current_trial, unless_busy};

const MOST_VALUES: usize = 5;
/// An outcome of which nothing is known.
const OTHER: char = '?';

/// The operators of other types are the project's code.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Primitive {
    Integer(i128),
    Single(f32),
    Double(f64),
    Letter(char),
}

/// What one thread has seen of one tap.
#[derive(Default)]
struct Account {
    /// An operand whose partner is being evaluated.
    left: Option<Option<Primitive>>,
    outcomes: Vec<char>,
    values: [Vec<Primitive>; 2],
}

thread_local! {
    static ACCOUNTS: Cell<*mut BTreeMap<u32, Account>> = const { Cell::new(null_mut()) };
}

pub fn truth(tap: u32, value: bool) -> bool {
    with_account(tap, |_| Some((if value { 't' } else { 'f' }, [None, None])));
    value
}

pub fn left<T: ?Sized>(tap: u32, value: &T) -> &T {
    // SAFETY: the name is that of the value's type.
    unsafe { see_left(tap, type_name::<T>(), value as *const T as *const u8) };
    value
}

pub fn right<T: ?Sized>(tap: u32, value: &T) -> &T {
    // SAFETY: as above.
    unsafe { see_right(tap, type_name::<T>(), value as *const T as *const u8) };
    value
}

unsafe fn see_left(tap: u32, kind: &str, at: *const u8) {
    // If two evaluations overlap, there is no telling which operands belong together.
    with_account(tap, |it| it.left.replace(read(kind, at)).map(|_| (OTHER, [None, None])));
}

unsafe fn see_right(tap: u32, kind: &str, at: *const u8) {
    with_account(tap, |it| {
        let (left, right) = (it.left.take().flatten(), read(kind, at));
        let outcome = match left.zip(right).and_then(|(left, right)| left.partial_cmp(&right)) {
            Some(Ordering::Less) => '<',
            Some(Ordering::Equal) => '=',
            Some(Ordering::Greater) => '>',
            None => return Some((OTHER, [None, None])),
        };
        Some((outcome, [left, right]))
    });
}

/// The name of any other type has its crate's in it.
unsafe fn read(kind: &str, mut at: *const u8) -> Option<Primitive> {
    let bare = kind.trim_start_matches('&');
    let read: unsafe fn(*const u8) -> Primitive = match bare {
        "u8" => integer::<u8>,
        "u16" => integer::<u16>,
        "u32" => integer::<u32>,
        "u64" => integer::<u64>,
        "i8" => integer::<i8>,
        "i16" => integer::<i16>,
        "i32" => integer::<i32>,
        "i64" => integer::<i64>,
        "i128" => integer::<i128>,
        "usize" => |at| Primitive::Integer(*(at as *const usize) as i128),
        "isize" => |at| Primitive::Integer(*(at as *const isize) as i128),
        "f32" => |at| Primitive::Single(*(at as *const f32)),
        "f64" => |at| Primitive::Double(*(at as *const f64)),
        "char" => |at| Primitive::Letter(*(at as *const char)),
        _ => return None,
    };
    for _ in bare.len()..kind.len() {
        at = *(at as *const *const u8);
    }
    Some(read(at))
}

unsafe fn integer<T: Copy + Into<i128>>(at: *const u8) -> Primitive {
    Primitive::Integer((*(at as *const T)).into())
}

/// Logs an outcome and its operands, unless the thread has logged their like.
fn with_account(tap: u32, see: impl FnOnce(&mut Account) -> Option<(char, [Option<Primitive>; 2])>) {
    let trial = match current_trial() {
        Some(trial) if trial.state.record.load(Relaxed) != 0 => trial,
        _ => return,
    };
    unless_busy(|| {
        let accounts = ACCOUNTS.with(|accounts| {
            if accounts.get().is_null() {
                accounts.set(Box::into_raw(Box::default()));
            }
            // SAFETY: a box that is never freed, and that only this thread uses, one call at a time.
            unsafe { &mut *accounts.get() }
        });
        let account = accounts.entry(tap).or_default();
        if let Some((outcome, operands)) = see(account) {
            let mut is_new = note(&mut account.outcomes, outcome);
            for (known, value) in account.values.iter_mut().zip(&operands) {
                is_new |= value.map_or(false, |it| note(known, it));
            }
            if is_new {
                let (left, right) = (shown(operands[0]), shown(operands[1]));
                trial.append(&format!("tap {} {} {} {}\n", tap, outcome, left, right));
            }
        }
    });
}

fn note<T: PartialEq>(known: &mut Vec<T>, value: T) -> bool {
    let is_new = known.len() < MOST_VALUES && !known.contains(&value);
    known.extend(Some(value).filter(|_| is_new));
    is_new
}

/// Only numbers: other values may be secret.
fn shown(value: Option<Primitive>) -> String {
    match value {
        Some(Primitive::Integer(it)) => it.to_string(),
        Some(Primitive::Single(it)) => format!("{:?}", it),
        Some(Primitive::Double(it)) => format!("{:?}", it),
        Some(Primitive::Letter(_)) | None => "-".into(),
    }
}
