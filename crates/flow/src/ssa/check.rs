//! What a condition says about the expressions in it, as far as its shape shows. What that is
//! worth against each kind of injection is decided later, when constants and callees are known.

use incisor_syntax::outline::{Entry, Key, Module, Node, NodeId, Relation};

use super::Ssa;

const MOST_DEPTH: usize = 6;

pub struct Check {
    pub test: Test,
    /// Whether the test held.
    pub holds: bool,
    pub via: Via,
    /// The condition in the code, and what it gave. A call that only had to return gave `None`.
    pub condition: (NodeId, Option<bool>),
}

impl Check {
    /// A test for a missing value keeps nothing away that is there.
    pub fn is_guard(&self) -> bool {
        !matches!(self.test, Test::IsEmpty)
    }
}

#[derive(Clone, Copy)]
pub enum Test {
    IsEmpty,
    Equals(NodeId),
    /// It is an item of this collection.
    Among(NodeId),
    /// It is a key of this object: its own, or maybe an inherited one.
    KeyOf {
        object: NodeId,
        is_own: bool,
    },
    Contains(NodeId),
    /// `is_raw`: the text is seen to be put together with no normalising.
    StartsWith {
        prefix: NodeId,
        is_raw: bool,
    },
    Matches {
        pattern: NodeId,
        anchors: Anchors,
    },
    IsShort,
    HasType(NodeId),
    /// This function gave the same answer for each of its items.
    Each(NodeId),
    /// It is this argument of a call, or with no position, its receiver.
    Passes {
        call: NodeId,
        position: Option<usize>,
    },
}

/// Where the matching function itself holds the pattern.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchors {
    Nowhere,
    Start,
    Both,
}

impl Anchors {
    pub fn of(function: &str, is_python: bool) -> Self {
        match function {
            "fullmatch" => Self::Both,
            "match" if is_python => Self::Start,
            _ => Self::Nowhere,
        }
    }
}

/// How the tested expression was made from the value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Via {
    pub is_normalised: bool,
    /// Only its host was tested.
    pub is_host: bool,
    /// Only a piece of it was tested, or it is only a piece of what was.
    pub is_piece: bool,
}

/// An expression, a test of it, and whether that held.
pub type Claim = (NodeId, Test, bool);

pub struct Reader<'a> {
    pub module: &'a Module,
    pub ssa: &'a Ssa,
    pub claims: Vec<Claim>,
}

/// A call as `receiver.name(arguments)`.
pub struct Shape<'m> {
    pub receiver: Option<NodeId>,
    pub name: &'m str,
    pub arguments: &'m [Entry],
}

impl<'m> Shape<'m> {
    pub fn of(module: &'m Module, node: NodeId) -> Option<Self> {
        let Node::Call { callee, arguments } = module.node(node) else { return None };
        let receiver = match module.node(*callee) {
            Node::Member { object, .. } => Some(*object),
            _ => None,
        };
        Some(Self { receiver, name: module.last_name(*callee).unwrap_or_default(), arguments })
    }

    pub fn at(&self, position: usize) -> Option<NodeId> {
        self.arguments.get(position).map(|argument| argument.value)
    }
}

impl<'a> Reader<'a> {
    /// The expression behind a variable that only holds it.
    fn made(&self, node: NodeId) -> NodeId {
        self.ssa.maker(node).unwrap_or(node)
    }

    fn shape(&self, node: NodeId) -> Option<Shape<'a>> {
        Shape::of(self.module, self.made(node))
    }

    fn claim(&mut self, subject: impl Into<Option<NodeId>>, test: Test, holds: bool) {
        self.claims.extend(subject.into().map(|subject| (subject, test, holds)));
    }

    pub fn read(&mut self, node: NodeId, truth: bool, depth: usize) {
        let (node, depth) = (self.made(node), depth + 1);
        match (self.module.node(node), truth) {
            _ if depth > MOST_DEPTH => {}
            (Node::Not(inner), _) => self.read(*inner, !truth, depth),
            (Node::And(left, right), true) | (Node::Or(left, right), false) => {
                self.read(*left, truth, depth);
                self.read(*right, truth, depth);
            }
            (Node::Equal(left, right), _) => {
                self.equality(*left, *right, truth, depth);
                self.equality(*right, *left, truth, depth);
            }
            (Node::Case { subject, value }, _) => self.equality(*subject, *value, truth, depth),
            (Node::Comparison(relation, parts), _) if let [left, right] = parts[..] => {
                self.comparison(left, *relation, right, truth);
            }
            (Node::Index { object, key }, _) => {
                self.claim(*key, Test::KeyOf { object: *object, is_own: false }, truth);
            }
            (Node::Call { .. }, _) => self.call(node, truth, depth),
            _ => {}
        }
    }

    fn equality(&mut self, subject: NodeId, other: NodeId, truth: bool, depth: usize) {
        let call = self.shape(subject);
        match (self.module.node(self.made(subject)), self.module.node(other), call) {
            (Node::Text(_) | Node::Number(_) | Node::Nothing | Node::Bool(_), ..) => {}
            (_, Node::Bool(value), _) => self.read(subject, truth == *value, depth),
            (_, Node::Nothing, _) => {
                self.claim(truth.then_some(subject), Test::IsEmpty, true);
                self.read(subject, !truth, depth);
            }
            (Node::TypeOf(inner), ..) => self.claim(*inner, Test::HasType(other), truth),
            (_, Node::Number(-1.0), Some(call)) if is_search(call.name) => {
                self.found(&call, !truth)
            }
            (_, Node::Number(0.0), Some(call)) if is_search(call.name) => {
                self.starts_with(call.receiver, call.at(0), truth);
            }
            (_, _, Some(call)) if matches!(call.name, "slice" | "substr" | "substring") => {
                let is_start = |from| matches!(self.module.node(from), Node::Number(0.0));
                if call.at(0).is_some_and(is_start) {
                    self.starts_with(call.receiver, Some(other), truth);
                }
            }
            (_, _, Some(call)) if matches!(call.name, "commonpath" | "commonprefix") => {
                if let Some(Node::List(paths)) = call.at(0).map(|it| self.module.node(it)) {
                    paths
                        .iter()
                        .for_each(|it| self.starts_with(Some(it.value), Some(other), truth));
                }
            }
            _ => self.claim(subject, Test::Equals(other), truth),
        }
    }

    fn comparison(&mut self, left: NodeId, relation: Relation, right: NodeId, truth: bool) {
        let is_less = matches!(relation, Relation::Less | Relation::AtMost) == truth;
        match (relation, self.module.node(self.made(left)), self.shape(left)) {
            (Relation::Other, ..) => {}
            (Relation::In, ..) if self.module.is_python => {
                self.claim(left, Test::Among(right), truth);
                self.claim(right, Test::Contains(left), truth);
            }
            (Relation::In, ..) => {
                self.claim(left, Test::KeyOf { object: right, is_own: false }, truth);
            }
            (_, Node::Member { object, name }, _) if name == "length" && is_less => {
                self.claim(*object, Test::IsShort, true);
            }
            (_, _, Some(call)) if call.name == "len" && is_less => {
                self.claim(call.at(0), Test::IsShort, true);
            }
            (_, _, Some(call)) if is_search(call.name) => self.found(&call, !is_less),
            _ => {}
        }
    }

    /// `a.includes(b)` tests both sides.
    fn found(&mut self, call: &Shape, truth: bool) {
        let Some((whole, part)) = call.receiver.zip(call.at(0)) else { return };
        if call.name == "search" {
            let test = Test::Matches { pattern: part, anchors: Anchors::Nowhere };
            return self.claim(whole, test, truth);
        }
        self.claim(part, Test::Among(whole), truth);
        self.claim(whole, Test::Contains(part), truth);
    }

    fn starts_with(&mut self, subject: Option<NodeId>, prefix: Option<NodeId>, truth: bool) {
        let Some((subject, prefix)) = subject.zip(prefix) else { return };
        // Unlike Node's, Python's `join` leaves `..` in.
        let is_raw = matches!(self.module.node(self.made(subject)), Node::Join(_))
            || self.module.is_python && self.shape(subject).is_some_and(|it| it.name == "join");
        self.claim(subject, Test::StartsWith { prefix, is_raw }, truth);
    }

    fn call(&mut self, node: NodeId, truth: bool, depth: usize) {
        let Some(call) = self.shape(node) else { return };
        let (receiver, first, second) = (call.receiver, call.at(0), call.at(1));
        let is_python = self.module.is_python;
        let name = match (call.name, receiver) {
            ("call", Some(function)) => self.module.last_name(function).unwrap_or_default(),
            (name, _) => name,
        };
        let anchors = Anchors::of(name, is_python);
        let matches = |pattern| Test::Matches { pattern, anchors };
        match (name, receiver, first, second) {
            ("hasOwn" | "hasOwnProperty" | "hasProp" | "has", _, Some(object), key @ Some(_))
            | ("hasOwnProperty", Some(object), key, None) => {
                self.claim(key, Test::KeyOf { object, is_own: true }, truth);
            }
            ("get", Some(object), key, None) => {
                self.claim(key, Test::KeyOf { object, is_own: true }, truth);
            }
            ("includes" | "contains", _, Some(list), item @ Some(_)) => {
                self.claim(item, Test::Among(list), truth);
            }
            ("includes" | "contains" | "has", ..) => self.found(&call, truth),
            ("startsWith" | "startswith" | "is_relative_to", ..) => {
                self.starts_with(receiver, first, truth);
            }
            ("match" | "search" | "fullmatch", _, Some(pattern), text @ Some(_))
            | ("match" | "search" | "fullmatch", Some(pattern), text, None)
                if is_python =>
            {
                self.claim(text, matches(pattern), truth);
            }
            ("test" | "exec", Some(pattern), text, None) | ("match", text, Some(pattern), None) => {
                self.claim(text, matches(pattern), truth);
            }
            ("isinstance", None, subject, Some(class)) => {
                self.claim(subject, Test::HasType(class), truth);
            }
            ("some" | "find" | "every", list, Some(callback), _) if truth == (name == "every") => {
                self.claim(list, Test::Each(callback), truth);
            }
            ("any" | "all", None, Some(list), None) if truth == (name == "all") => {
                if let Node::Collect { item, .. } = self.module.node(list) {
                    self.read(*item, truth, depth);
                }
            }
            ("Boolean" | "bool", None, Some(inner), None) => self.read(inner, truth, depth),
            _ => self.passes(node, &call, truth),
        }
    }

    pub fn passes(&mut self, node: NodeId, call: &Shape, truth: bool) {
        for (at, argument) in call.arguments.iter().enumerate() {
            let subject = (argument.key != Key::Spread).then_some(argument.value);
            self.claim(subject, Test::Passes { call: node, position: Some(at) }, truth);
        }
        // Only Python's texts and paths have methods that test them, such as `isdigit`.
        if self.module.is_python && (call.name.starts_with("is") || call.name == "relative_to") {
            self.claim(call.receiver, Test::Passes { call: node, position: None }, truth);
        }
    }
}

fn is_search(name: &str) -> bool {
    matches!(name, "indexOf" | "lastIndexOf" | "find" | "search")
}
