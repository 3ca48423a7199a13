//! The analysis's tables. A function is followed once for each set of arguments that could change
//! what it calls, and each such run is a frame.

use std::rc::Rc;

use incisor_syntax::outline::{Function, FunctionId, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::guards::Marks;
use super::passed::{Branches, Effect, GuardId, Passed};
use super::routers::Routers;
use super::signs::Signs;
use super::value::{Arguments, FrameId, UNKNOWN, Value, ValueId};
use incisor_project::graph::{FileId, Graph};

/// These keep the number of frames in proportion to the code. Past them, a function is followed
/// without its arguments, as if it could call any of them at once.
const MOST_NESTING: u32 = 12;
const MOST_FRAMES_FOR_DATA: u32 = 24;
/// Past that many, only functions that nest no deeper than this get a frame.
const SHALLOW: u32 = 2;
const FRAMES_PER_FUNCTION: usize = 16;
const SPARE_FRAMES: usize = 20_000;

pub type FunctionKey = (FileId, FunctionId);

pub struct Frame<'g> {
    pub file: FileId,
    pub module: &'g Module,
    pub function: FunctionId,
    /// The frame that holds the variables around the function.
    pub around: Option<FrameId>,
    pub arguments: Arguments<'g>,
    nesting: u32,
    /// Set once the frame is being run.
    pub summary: Option<Summary>,
    pub edges: Vec<Edge>,
}

impl Frame<'_> {
    pub fn key(&self) -> FunctionKey {
        (self.file, self.function)
    }
}

/// What a call adds to the guards that were passed before it.
#[derive(Clone)]
pub struct Summary {
    pub effect: Effect,
    /// When it lets the request go on.
    pub at_next: Passed,
}

#[derive(Debug, Clone)]
pub struct Edge {
    pub to: To,
    pub line: u32,
    /// Since the start of the frame.
    pub passed: Passed,
    /// What unseen code made of the callee. If that is called, it was a wrapper and called nothing.
    pub unless_called: Option<ValueId>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum To {
    Frame(FrameId),
    /// Registers a handler, which runs later with nothing of this frame passed.
    Route(usize),
    Next,
    /// With its rule, and its place in the rule's list.
    Operation(GuardId, usize),
    /// Something that cannot be followed, and may be an operation of one rule or of any.
    Doubt(Option<GuardId>, Rc<str>),
}

pub struct Machine<'g> {
    pub graph: &'g Graph<'g>,
    pub budget: Budget,
    pub marks: Marks<'g>,
    pub routers: Routers<'g>,
    pub frames: Vec<Frame<'g>>,
    frame_ids: FxHashMap<(FileId, FunctionId, Option<FrameId>, Arguments<'g>), FrameId>,
    frames_for_data: FxHashMap<(FunctionId, FrameId), u32>,
    most_frames: usize,
    /// Each with the depth to which frames nest in it.
    values: Vec<(Rc<Value<'g>>, u32)>,
    value_ids: FxHashMap<Rc<Value<'g>>, ValueId>,
    pub node_values: FxHashMap<(FrameId, NodeId), ValueId>,
    pub member_values: FxHashMap<(ValueId, &'g str), Option<ValueId>>,
    pub weights: FxHashMap<ValueId, Weight>,
    /// The effect of each assigned value.
    pub assigned: FxHashMap<(FrameId, NodeId), Effect>,
    /// What the first argument of a promise's callback says of the guards.
    pub first_arguments: FxHashMap<FrameId, Branches>,
    /// The files that call each value.
    pub callers: FxHashMap<ValueId, Vec<FileId>>,
    pub called_wrappers: FxHashSet<ValueId>,
    /// If set, the code of other files is taken for a third party's.
    pub own_files: Option<FxHashSet<FileId>>,
    /// Global middleware is being run on a request whose address is known.
    pub is_probing: bool,
    /// What each frame that was run in that way met, in the branches that it took.
    pub probed: FxHashMap<FrameId, Signs>,
}

/// How much a value can change what a function that is given it calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    None,
    Data,
    Code,
}

impl<'g> Machine<'g> {
    pub fn new(graph: &'g Graph<'g>, files: &[FileId], budget: Budget) -> Self {
        let modules = files.iter().filter_map(|file| graph.module(*file).ok());
        let functions: usize = modules.map(|module| module.functions.len()).sum();
        let mut machine = Self {
            graph,
            budget,
            marks: Marks::default(),
            routers: Routers::default(),
            frames: Vec::new(),
            frame_ids: FxHashMap::default(),
            frames_for_data: FxHashMap::default(),
            most_frames: functions * FRAMES_PER_FUNCTION + SPARE_FRAMES,
            values: Vec::new(),
            value_ids: FxHashMap::default(),
            node_values: FxHashMap::default(),
            member_values: FxHashMap::default(),
            weights: FxHashMap::default(),
            assigned: FxHashMap::default(),
            first_arguments: FxHashMap::default(),
            callers: FxHashMap::default(),
            called_wrappers: FxHashSet::default(),
            own_files: None,
            is_probing: false,
            probed: FxHashMap::default(),
        };
        for constant in [Value::Unknown, Value::Nothing, Value::Next] {
            machine.intern(constant);
        }
        machine
    }

    /// What was worked out before the guards were marked is out of date.
    pub fn forget_values(&mut self) {
        self.node_values.clear();
        self.member_values.clear();
        self.weights.clear();
        self.frames.iter_mut().for_each(|frame| frame.summary = None);
        self.routers = Routers::default();
    }

    /// Every recursion and search looks at values or frames, so these two charge for them all.
    pub fn get(&self, value: ValueId) -> Rc<Value<'g>> {
        self.budget.spend(1);
        self.values[value as usize].0.clone()
    }

    pub fn frame(&self, frame: FrameId) -> &Frame<'g> {
        self.budget.spend(1);
        &self.frames[frame as usize]
    }

    pub fn function_at(&self, (file, id): FunctionKey) -> (&'g Module, &'g Function) {
        let module = self.graph.module(file).expect("its functions were read");
        (module, module.function(id))
    }

    fn nesting(&self, values: impl Iterator<Item = ValueId>) -> u32 {
        values.map(|value| self.values[value as usize].1).max().unwrap_or(0)
    }

    pub fn intern(&mut self, value: Value<'g>) -> ValueId {
        self.budget.spend(value.width());
        if let Some(known) = self.value_ids.get(&value) {
            return *known;
        }
        let nesting = match &value {
            Value::Function { around: frame, .. }
            | Value::Class { around: frame, .. }
            | Value::Object { frame, .. }
            | Value::Made { frame, .. } => self.frame(*frame).nesting,
            Value::Bound { callee: one, receiver } | Value::Super { class: one, receiver } => {
                self.nesting([*one, *receiver].into_iter())
            }
            Value::Instance { class, arguments } => {
                1 + self.nesting(arguments.values().chain([*class]))
            }
            Value::Part { of: inner, .. } | Value::Behind { inner, .. } => {
                self.nesting([*inner].into_iter())
            }
            Value::List(all) => 1 + self.nesting(all.iter().copied()),
            Value::Any(all) => self.nesting(all.iter().copied()),
            _ => 0,
        };
        self.budget.keep::<Value>(value.width());
        let (value, id) = (Rc::new(value), self.values.len() as ValueId);
        self.values.push((value.clone(), nesting));
        self.value_ids.insert(value, id);
        id
    }

    /// The values that `value` may be.
    pub fn choices(&self, value: ValueId) -> Vec<ValueId> {
        match &*self.get(value) {
            Value::Any(all) => {
                self.budget.spend(all.len());
                all.clone()
            }
            _ => vec![value],
        }
    }

    pub fn any(&mut self, values: Vec<ValueId>) -> ValueId {
        if let [only] = values[..] {
            return only;
        }
        let plain =
            |value| if matches!(*self.get(value), Value::Text(_)) { UNKNOWN } else { value };
        let mut all: Vec<_> =
            values.into_iter().flat_map(|it| self.choices(it)).map(plain).collect();
        all.sort_unstable();
        all.dedup();
        match all[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => self.intern(Value::Any(all)),
        }
    }

    pub fn module_frame(&mut self, file: FileId) -> Option<FrameId> {
        if self.own_files.as_ref().is_some_and(|own| !own.contains(&file)) {
            return None;
        }
        let module = self.graph.module(file).ok()?;
        Some(self.add_frame(file, module, 0, None, Arguments::default()))
    }

    /// The frame of a function of the same file as `beside`: the one that `beside` can see, or
    /// else one in which nothing is known of its callers.
    pub fn frame_of(&mut self, function: FunctionId, beside: FrameId) -> FrameId {
        let mut outward = std::iter::successors(Some(beside), |it| self.frame(*it).around);
        if let Some(seen) = outward.find(|it| self.frame(*it).function == function) {
            return seen;
        }
        let Frame { file, module, .. } = *self.frame(beside);
        let around = self.frame_of(module.function(function).parent, beside);
        self.add_frame(file, module, function, Some(around), Arguments::default())
    }

    /// The arguments that are worth a frame of their own.
    pub fn weighty(&mut self, arguments: &Arguments<'g>) -> Arguments<'g> {
        self.budget.spend(arguments.values().count());
        arguments.filtered(|it| {
            self.values[it as usize].1 < MOST_NESTING && self.weight(it) > Weight::None
        })
    }

    /// The frame of a call.
    pub fn enter(&mut self, id: FunctionId, around: FrameId, given: &Arguments<'g>) -> FrameId {
        let Frame { file, module, .. } = *self.frame(around);
        let mut arguments = self.weighty(given);
        if module.function(id).receiver.is_none() {
            arguments.receiver = UNKNOWN;
        }
        if let Some(known) = self.frame_ids.get(&(file, id, Some(around), arguments.clone())) {
            return *known;
        }
        let count = self.frames_for_data.entry((id, around)).or_default();
        *count += u32::from(arguments.site.is_none());
        if self.frames.len() > self.most_frames {
            arguments = Arguments::default();
        } else if *count > MOST_FRAMES_FOR_DATA && arguments.site.is_none() {
            arguments = arguments.filtered(|it| {
                self.weight(it) == Weight::Code && self.values[it as usize].1 <= SHALLOW
            });
        }
        self.add_frame(file, module, id, Some(around), arguments)
    }

    fn add_frame(
        &mut self,
        file: FileId,
        module: &'g Module,
        function: FunctionId,
        around: Option<FrameId>,
        arguments: Arguments<'g>,
    ) -> FrameId {
        let id = self.frames.len() as FrameId;
        let known =
            *self.frame_ids.entry((file, function, around, arguments.clone())).or_insert(id);
        if known == id {
            self.budget.keep::<(Frame, Arguments)>(2 * arguments.values().count());
            let given = 1 + self.nesting(arguments.values().chain([arguments.receiver]));
            let nesting = around.map_or(0, |around| given.max(self.frame(around).nesting));
            let (summary, edges) = (None, Vec::new());
            self.frames.push(Frame {
                file,
                module,
                function,
                around,
                arguments,
                nesting,
                summary,
                edges,
            });
        }
        known
    }
}
