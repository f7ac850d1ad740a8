//! The Lua side of a program at one moment: its variables, its instances' tables, and the functions
//! that its timers and particles hold.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use dps_common::budget::Charge;
use dps_common::text;
use dps_sandbox::fixtures::Fixtures;
use dps_sandbox::image::{HeapImage, HeapObject, Unsaved};
use dps_sandbox::prototypes::Prototypes;
use dps_sandbox::snapshot::{Held, TableSnapshot};
use mlua::{Lua, Table, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::binding::call::Call;
use super::runtime::fault::CallResult;
use super::runtime::functions::Functions;
use super::runtime::host::{Host, Published};
use super::runtime::interpreter::Interpreter;
use super::runtime::owned::OwnedMap;
use super::runtime::recall;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::stored::{Decoder, Encoder, Stored, stored};
use crate::package::script_error::ScriptError;
use crate::sim::event::Callback;

/// What `Name` has published: a handle, or the id of a table's token.
#[derive(Clone, Copy)]
enum SavedName {
    Handle(Handle),
    Table(u64),
}

pub struct SavedLua {
    image: HeapImage,
    /// The id and the owner of each token.
    slots: Vec<(u64, ModId)>,
    /// Those tokens. It does not keep them alive, or each save would keep all that the last did.
    tokens: Vec<Weak<u64>>,
    names: Vec<(String, SavedName, ModId)>,
    /// The tokens of the published tables, which nothing else in a saved scene holds.
    _published: Vec<Callback>,
    charge: Charge,
}

stored!(
    enum SavedName {
        Handle(handle),
        Table(id),
    }
);
stored!(SavedLua { image, slots, names, charge } skipping { tokens, _published });
stored!(enum HeapObject { Table { name, metatable, entries }, Closure { name, prototype, cells }, Native { name } });
stored!(HeapImage { objects, order, cells, texts });
stored!(TableSnapshot { tables, serials, texts, is_partial } where |own| own.tables.len() == own.serials.len());

/// A [`Held`] whose number is its bits, as Lua may have NaN.
enum HeldBits {
    Bool(bool),
    Integer(i64),
    Number(i64),
    Text(u32),
    Table(u32),
}

stored!(
    enum HeldBits {
        Bool(flag),
        Integer(number),
        Number(bits),
        Text(index),
        Table(index),
    }
);

impl Stored for Held {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&match *self {
            Self::Bool(flag) => HeldBits::Bool(flag),
            Self::Integer(number) => HeldBits::Integer(number),
            Self::Number(number) => HeldBits::Number(number.to_bits() as i64),
            Self::Text(index) => HeldBits::Text(index as u32),
            Self::Table(index) => HeldBits::Table(index as u32),
        });
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Ok(match decoder.take()? {
            HeldBits::Bool(flag) => Self::Bool(flag),
            HeldBits::Integer(number) => Self::Integer(number),
            HeldBits::Number(bits) => Self::Number(f64::from_bits(bits as u64)),
            HeldBits::Text(index) => Self::Text(index as usize),
            HeldBits::Table(index) => Self::Table(index as usize),
        })
    }
}

/// The same whatever a file's line ends and byte-order mark.
fn hash_of(source: &[u8]) -> u64 {
    xxh3_64(&text::normalize(source).unwrap_or_default())
}

/// What a program needs in order to be saved, from the end of its top level on.
pub struct Keeper {
    fixtures: Fixtures,
    /// Of the script's text, and of all the Lua files that its top level has run.
    pub hashes: [u64; 2],
    /// The names of those files.
    files: Vec<String>,
    /// Of those, and of all files so far, with their number. They are compiled again when needed.
    prototypes: RefCell<[(usize, Rc<Prototypes>); 2]>,
    /// What its Lua state is, for as long as that has been entered so many times.
    latest: RefCell<Option<(u64, Arc<SavedLua>)>>,
}

fn roots(lua: &Lua, host: &Rc<Host>) -> CallResult<Table> {
    let roots = lua.create_table()?;
    roots.raw_set("vectors", Call { lua, host, owner: 0 }.shared_metatable(true)?)?;
    let functions = host.functions.borrow();
    for (token, _) in functions.tokens() {
        let place = Functions::place(token.id());
        roots.raw_set(place, functions.values().raw_get::<Value>(place)?)?;
    }
    for env in host.mods.envs.borrow().iter() {
        roots.raw_set(format!("globals of {}", env.name()), env.globals.clone())?;
        roots.raw_set(format!("exports of {}", env.name()), &env.exports)?;
        roots.raw_set(format!("kept by {}", env.name()), env.persist.clone())?;
    }
    Ok(roots)
}

impl Keeper {
    pub fn new(interpreter: &Interpreter) -> Result<Self, ScriptError> {
        interpreter.enter(|lua, host| {
            recall::fill_modules(host)?;
            host.functions.borrow_mut().sweep()?;
            let sources = host.errors.sources.borrow();
            let own = sources.get(host.script.name()).map_or(0, |source| hash_of(source));
            Ok(Self {
                fixtures: Fixtures::of(lua, &roots(lua, host)?)?,
                hashes: [
                    own,
                    sources.iter().map(|(_, source)| hash_of(source)).fold(0, u64::wrapping_add),
                ],
                files: sources.iter().map(|(name, _)| name.into()).collect(),
                prototypes: RefCell::default(),
                latest: RefCell::default(),
            })
        })
    }

    /// The code in the files that the top level has run, or `with_later` in all.
    fn prototypes(
        &self,
        lua: &Lua,
        host: &Rc<Host>,
        with_later: bool,
    ) -> CallResult<Rc<Prototypes>> {
        let sources = host.errors.sources.borrow();
        let is_wanted = |name: &str| with_later || self.files.iter().any(|known| known == name);
        let owned = |(name, bytes): (&str, &Arc<[u8]>)| {
            (name.to_owned(), bytes.clone(), sources.owner_of(name))
        };
        let files: Vec<_> = sources.iter().filter(|(name, _)| is_wanted(name)).map(owned).collect();
        drop(sources);
        let (count, known) = &mut self.prototypes.borrow_mut()[usize::from(with_later)];
        if *count != files.len() {
            let mut all = Prototypes::default();
            for (name, bytes, owner) in &files {
                let call = Call { lua, host, owner: owner.unwrap_or(0) };
                // One that does not compile has given no closure.
                call.compile(name, bytes, lua.create_table()?)
                    .iter()
                    .for_each(|chunk| all.add(chunk));
            }
            *count = files.len();
            *known = all.into();
        }
        Ok(known.clone())
    }

    fn unchanged(&self, host: &Host) -> Option<Arc<SavedLua>> {
        let latest = self.latest.borrow();
        let (entries, saved) = latest.as_ref()?;
        (*entries == host.lifecycle.entries.get()).then(|| saved.clone())
    }

    pub fn save(&self, interpreter: &Interpreter) -> Result<Arc<SavedLua>, ScriptError> {
        if let Some(saved) = self.unchanged(&interpreter.host) {
            return Ok(saved);
        }
        let saved = interpreter.enter(|lua, host| {
            host.functions.borrow_mut().sweep()?;
            let image = match HeapImage::of(lua, roots(lua, host)?, &self.fixtures, host.budget()) {
                Ok(image) => image,
                Err(Unsaved::Lua(error)) => return Err(error.into()),
                Err(Unsaved::Holds(what)) => {
                    return Err(Error::misplaced(format!(
                        "it holds {what}, so the scene cannot be saved"
                    ))
                    .into());
                }
            };
            let names = host.names.borrow();
            let name = |(name, published): (&str, &Published)| {
                let saved = match published {
                    Published::Handle(handle) => SavedName::Handle(*handle),
                    Published::Table(token) => SavedName::Table(token.id()),
                };
                (name.into(), saved, names.owner_of(name).unwrap_or(0))
            };
            let functions = host.functions.borrow();
            Ok(Arc::new(SavedLua {
                charge: host.budget().reserve(image.bytes())?,
                image,
                slots: functions.tokens().map(|(token, owner)| (token.id(), *owner)).collect(),
                tokens: functions.tokens().map(|(token, _)| Arc::downgrade(&token.0)).collect(),
                names: names.iter().map(name).collect(),
                _published: names
                    .iter()
                    .filter_map(|(_, own)| {
                        if let Published::Table(token) = own { Some(token.clone()) } else { None }
                    })
                    .collect(),
            }))
        })?;
        self.latest.replace(Some((interpreter.host.lifecycle.entries.get(), saved.clone())));
        Ok(saved)
    }

    /// Refuses what another process could not restore.
    pub fn check_portable(
        &self,
        interpreter: &Interpreter,
        saved: &SavedLua,
    ) -> Result<(), ScriptError> {
        if saved.image.later_prototypes().next().is_none() {
            return Ok(());
        }
        interpreter.enter(|lua, host| {
            let known = self.prototypes(lua, host, false)?;
            if saved.image.later_prototypes().all(|id| known.has(id)) {
                return Ok(());
            }
            let cause = "it holds a function from a file that its top level has not loaded, so the scene cannot be saved";
            Err(Error::misplaced(cause).into())
        })
    }

    pub fn restore(
        &self,
        interpreter: &Interpreter,
        saved: &Arc<SavedLua>,
    ) -> Result<(), ScriptError> {
        if self.unchanged(&interpreter.host).is_some_and(|own| Arc::ptr_eq(&own, saved)) {
            return Ok(());
        }
        interpreter.enter(|lua, host| {
            let prototypes = self.prototypes(lua, host, true)?;
            // A restore that stopped half way would leave neither moment.
            let roots =
                host.heap.leniently(|| saved.image.restore(lua, &self.fixtures, &prototypes))?;
            for env in host.mods.envs.borrow_mut().iter_mut().filter(|env| env.globals.is_some()) {
                env.persist = roots.raw_get(format!("kept by {}", env.name()))?;
            }
            restore_tokens(host, saved, &roots)
        })?;
        let is_from_memory = saved.tokens.len() == saved.slots.len();
        self.latest.replace(
            is_from_memory.then(|| (interpreter.host.lifecycle.entries.get(), saved.clone())),
        );
        Ok(())
    }
}

fn restore_tokens(host: &Host, saved: &SavedLua, roots: &Table) -> CallResult {
    /// The most slots that a saved scene may have for each that it uses, and the most beyond that.
    const SPARE: [u64; 2] = [64, 1 << 20];
    let mods = host.mods.envs.borrow().len();
    let mut owners =
        saved.slots.iter().map(|slot| slot.1).chain(saved.names.iter().map(|name| name.2));
    let most = SPARE[0] * saved.slots.len() as u64 + SPARE[1];
    if owners.any(|owner| owner >= mods) || saved.slots.iter().any(|(id, _)| *id > most) {
        return Err(Error::misplaced("its Lua variables make no sense").into());
    }
    let mut functions = host.functions.borrow_mut();
    for (index, &(id, owner)) in
        saved.slots.iter().enumerate().filter(|(_, slot)| !host.mods.has_failed(slot.1))
    {
        let token = match saved.tokens.get(index) {
            Some(token) => token.upgrade().map(Callback),
            None => Some(Callback::new(id)),
        };
        if let Some(token) = token {
            functions.restore(token, owner, roots.raw_get(Functions::place(id))?)?;
        }
    }
    functions.find_free();
    let mut names = OwnedMap::new(host.budget());
    for (name, published, owner) in saved.names.iter().filter(|name| !host.mods.has_failed(name.2))
    {
        let published = match *published {
            SavedName::Handle(handle) => Some(Published::Handle(handle)),
            SavedName::Table(id) => functions.token(id).map(Published::Table),
        };
        published.map_or(Ok(()), |published| names.insert(name, published, *owner))?;
    }
    host.names.replace(names);
    Ok(())
}
