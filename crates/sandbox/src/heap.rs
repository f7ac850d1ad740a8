//! A Lua state that is held to a budget: its memory counts, and it stops when the time is up.

use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use dps_common::budget::{Budget, Collector};
use mlua::{Lua, ffi};

use super::ledger::Ledger;
use super::vm;

/// Counts Lua's memory against the effect's budget.
pub struct Heap {
    pub ledger: Ledger,
    budget: Arc<Budget>,
    /// The main thread, until the state is closed.
    state: Cell<Option<*mut ffi::lua_State>>,
    inner: (ffi::lua_Alloc, *mut c_void),
    charged: Cell<usize>,
    /// Lets a little through, so that running out can itself be reported.
    lenient: Cell<bool>,
    /// What was charged after the last collection on demand, unless a script has run since.
    collected: Cell<Option<usize>>,
}

impl Heap {
    pub fn leniently<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.lenient.replace(true);
        let result = work();
        self.lenient.set(before);
        result
    }

    /// Whether a `__gc` metamethod is running.
    #[inline]
    pub fn is_finalizing(&self) -> bool {
        // SAFETY: the state is alive.
        self.state.get().is_some_and(|state| unsafe { vm::dps_lua_is_finalizing(state) } != 0)
    }

    /// Notes that a script has run, and may have let go of something.
    #[inline]
    pub fn expect_garbage(&self) {
        self.collected.set(None);
    }

    fn recount(&self, freed: usize, taken: usize) {
        // The first blocks were counted as one sum, which can be a little short.
        let freed = freed.min(self.charged.get());
        self.charged.set(self.charged.get() - freed + taken);
        self.budget.recount_heap(freed, taken);
    }
}

impl Collector for Heap {
    fn collect(&self) {
        let is_clean = self.collected.get() == Some(self.charged.get());
        if let Some(state) = self.state.get().filter(|_| !is_clean) {
            // SAFETY: the state is alive, and this is its thread. Rust runs only between two calls
            // of Lua's API, any of which could have started such a collection.
            unsafe { vm::dps_lua_collect(state) }
            self.collected.set(Some(self.charged.get()));
        }
    }
}

/// A Lua state whose memory goes through a [`Heap`].
pub struct MeteredLua {
    pub lua: Lua,
    pub heap: Rc<Heap>,
}

impl MeteredLua {
    pub fn new(lua: Lua, budget: Arc<Budget>) -> mlua::Result<Self> {
        // Without a limit of its own, mlua takes it that no allocation can fail.
        lua.set_memory_limit(usize::MAX)?;
        let state = lua.current_thread().state();
        let used = lua.used_memory();
        let mut data = std::ptr::null_mut();
        // SAFETY: the state is alive, and `drop` takes the heap and the flag out of it before they
        // go.
        let heap = unsafe {
            let heap = Rc::new(Heap {
                ledger: Ledger::default(),
                budget,
                state: Some(state).into(),
                inner: (ffi::lua_getallocf(state, &raw mut data), data),
                charged: 0.into(),
                lenient: false.into(),
                collected: None.into(),
            });
            ffi::lua_setallocf(state, allocate, Rc::as_ptr(&heap).cast_mut().cast());
            vm::dps_lua_watch(state, &**heap.budget.expiry());
            heap
        };
        heap.recount(0, used);
        Ok(Self { lua, heap })
    }
}

impl MeteredLua {
    /// Has it poll its budget's flag anew, after that budget was merged into another.
    pub fn follow_budget(&self) {
        if let Some(state) = self.heap.state.get() {
            // SAFETY: the state is alive, and its budget keeps its successor, and so the flag, for
            // as long.
            unsafe { vm::dps_lua_watch(state, &**self.heap.budget.expiry()) };
        }
    }
}

impl Drop for MeteredLua {
    fn drop(&mut self) {
        /// Closing runs the finalizers, with no watchdog, so they are interrupted at once.
        static INTERRUPTED: AtomicBool = AtomicBool::new(true);
        if let Some(state) = self.heap.state.take() {
            // SAFETY: the state is alive, and all its blocks came from the allocator that goes
            // back.
            unsafe {
                vm::dps_lua_watch(state, &raw const INTERRUPTED);
                ffi::lua_setallocf(state, self.heap.inner.0, self.heap.inner.1);
            }
        }
        self.heap.recount(self.heap.charged.get(), 0);
    }
}

/// What a typical allocator takes for a block: a word of its own, in steps of 16 bytes.
fn footprint(size: usize) -> usize {
    if size == 0 { 0 } else { (size.saturating_add(23) & !15).max(32) }
}

unsafe extern "C" fn allocate(
    data: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `data` is the heap that `MeteredLua` keeps alive.
    let heap = unsafe { &*data.cast::<Heap>() };
    // For a new block, Lua passes its type in place of the old size.
    let held = if block.is_null() { 0 } else { footprint(old) };
    let wanted = footprint(new);
    if wanted > held
        && !(heap.budget.has_room(wanted - held) || heap.lenient.get() && wanted - held < 1 << 16)
    {
        return std::ptr::null_mut();
    }
    // SAFETY: the arguments are Lua's own, passed on to the allocator that it had before.
    let result = unsafe { (heap.inner.0)(heap.inner.1, block, old, new) };
    if new == 0 || !result.is_null() {
        heap.recount(held, wanted);
        heap.ledger.note((block.addr(), held), (result.addr(), wanted));
    }
    result
}
