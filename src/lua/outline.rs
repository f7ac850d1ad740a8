//! What a running effect offers to mods and to the studio: its names, its sets and its mods.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::binding::call::Call;
use super::calls::is_published;
use super::runtime::fault::CallResult;
use super::runtime::host::{Host, Published};
use crate::api::outline::{MemberOutline, SetOutline};
use crate::base::handle::Handle;
use crate::data::datum::Datum;
use crate::package::script_error::ScriptError;

#[derive(Clone, Debug)]
pub struct NameOutline {
    /// `None` for a table.
    pub handle: Option<Handle>,
    /// What kind of thing it is, or what is in the table.
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct ModOutline {
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    pub error: Option<ScriptError>,
}

#[derive(Clone, Debug, Default)]
pub struct EffectOutline {
    pub names: BTreeMap<String, NameOutline>,
    pub sets: Vec<SetOutline>,
    /// The script's own, by the kinds that `Sets` takes.
    pub others: Vec<(&'static str, Vec<MemberOutline>)>,
    /// In the order of loading. The sets' owners count these from 1.
    pub mods: Vec<ModOutline>,
}

impl EffectOutline {
    /// With no more than `most` names, sets, and members of each.
    pub fn of(host: &Rc<Host>, lua: &Lua, most: usize) -> CallResult<Self> {
        let call = Call { lua, host, owner: 0 };
        let mut names = BTreeMap::new();
        for (name, published) in host
            .names
            .borrow()
            .iter()
            .filter(|(_, published)| is_published(&call, published))
            .take(most)
        {
            let (handle, description) = match published {
                Published::Handle(handle) => {
                    (Some(*handle), host.context.borrow().kind_of(*handle))
                }
                Published::Table(token) => {
                    let table = host.functions.borrow().get(token.id()).unwrap_or_default().0;
                    (
                        None,
                        Datum::of(&table, &mut host.budget().charge(0))?
                            .map_or("a table".into(), |datum| datum.summary()),
                    )
                }
            };
            names.insert(name.into(), NameOutline { handle, description });
        }
        let envs = host.mods.envs.borrow();
        let mods = envs.iter().filter_map(|env| {
            let found = env.as_mod.as_ref()?;
            Some(ModOutline {
                name: found.name.clone(),
                version: found.version.clone(),
                description: found.description.clone(),
                error: env.error.clone(),
            })
        });
        let context = host.context.borrow();
        let mut others = Vec::new();
        for kind in ["lights", "shaders", "gases"] {
            let handles = context.script_handles(kind)?.into_iter().take(most);
            others.push((kind, handles.map(|handle| context.member_outline(handle)).collect()));
        }
        Ok(Self { names, others, sets: context.outline(most), mods: mods.collect() })
    }

    pub fn name_of(&self, handle: Handle) -> Option<&str> {
        self.names.iter().find(|(_, named)| named.handle == Some(handle)).map(|(name, _)| &**name)
    }
}
