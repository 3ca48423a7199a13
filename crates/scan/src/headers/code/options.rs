//! Calls, and the options that are given to them.

use incisor_syntax::outline::{Entry, Key, Node, NodeId};

use super::file::File;

pub struct Call<'f> {
    pub node: NodeId,
    /// What stands before the last dot, as written.
    pub receiver: &'f str,
    pub method: &'f str,
    /// The package that the callee comes from, or else its first name.
    pub package: &'f str,
    pub arguments: Vec<NodeId>,
    /// Python's keyword arguments.
    pub keywords: Options,
}

#[derive(Default, Clone)]
pub struct Options {
    pub members: Vec<(String, NodeId)>,
    /// Whether there may be members that cannot be seen.
    pub is_open: bool,
}

impl Options {
    /// `httpOnly` also finds `httponly` and `http_only`.
    pub fn get(&self, key: &str) -> Option<NodeId> {
        let letters = |key: &str| key.replace(['-', '_'], "").to_ascii_lowercase();
        let key = letters(key);
        self.members.iter().rfind(|(own, _)| letters(own) == key).map(|(_, value)| *value)
    }

    pub fn any(&self, keys: &[&str]) -> Option<NodeId> {
        keys.iter().find_map(|key| self.get(key))
    }
}

impl<'f> File<'f> {
    pub fn call(&self, node: NodeId) -> Option<Call<'f>> {
        let Node::Call { callee, arguments } = self.node(node) else { return None };
        self.module.span(*callee)?;
        let (receiver, method) = match self.node(*callee) {
            Node::Member { object, name } => (self.written(*object), name.as_str()),
            _ => ("", self.written(*callee)),
        };
        let mut keywords = self.members(arguments.iter().filter(|it| it.key != Key::None), 0);
        keywords.is_open |=
            !self.module.is_python && arguments.iter().any(|it| it.key == Key::Spread);
        let arguments =
            arguments.iter().filter(|it| it.key == Key::None).map(|it| it.value).collect();
        Some(Call { node, receiver, method, package: self.package(*callee), arguments, keywords })
    }

    /// The members of an object or a dictionary that is written at `node` itself.
    pub fn literal_options(&self, node: NodeId) -> Option<Options> {
        let Node::Object(entries) = self.node(node) else { return None };
        Some(self.members(entries.iter(), 0))
    }

    /// Absent options are known to be empty; those that cannot be seen are open.
    pub fn options(&self, node: Option<NodeId>) -> Options {
        let unknown = Options { members: Vec::new(), is_open: true };
        node.map_or(Options::default(), |it| {
            self.literal_options(self.resolve(it)).unwrap_or(unknown)
        })
    }

    fn members(&self, entries: impl Iterator<Item = &'f Entry>, depth: usize) -> Options {
        let mut options = Options::default();
        for entry in entries {
            let member = match (&entry.key, self.node(self.resolve(entry.value))) {
                (Key::Named(key), _) => Some((key.clone(), entry.value)),
                // A computed key, and its value.
                (Key::None, Node::Block(pair)) if let [key, value] = pair[..] => {
                    self.string(key).map(|key| (key, value))
                }
                (Key::Spread, Node::Object(inner)) if depth < 2 => {
                    let other = self.members(inner.iter(), depth + 1);
                    options.members.extend(other.members);
                    options.is_open |= other.is_open;
                    continue;
                }
                _ => None,
            };
            options.is_open |= member.is_none();
            options.members.extend(member);
        }
        options
    }

    /// `None` unless it is a list.
    pub fn items(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let Node::List(entries) = self.node(node) else { return None };
        Some(entries.iter().map(|entry| entry.value).collect())
    }
}
