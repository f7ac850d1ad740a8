//! A script as a spawner: what its calls do to its effects and instances.

use std::cell::RefCell;
use std::rc::Rc;

use super::library::{Heritage, Kin, Library};
use super::turn::Family;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{self, Properties, Value};
use crate::lua::runtime::packet::Packet;
use crate::lua::runtime::spawner::{
    EffectRequest, InstanceSpawner, Rationing, SpawnRequest, Steer,
};
use crate::package::script::Script;

pub fn family(heritage: Heritage) -> Rc<dyn Kin> {
    Rc::new(Family { library: Library::new(heritage).into(), roster: RefCell::default() })
}

impl Kin for Family {
    fn library(&self) -> &RefCell<Library> {
        &self.library
    }

    fn has_instances(&self) -> bool {
        self.read(|roster| !roster.is_empty())
    }
}

impl InstanceSpawner for Family {
    fn load_again(&self, request: &EffectRequest) -> Option<Handle> {
        self.library.borrow_mut().load_again(request)
    }

    fn load(&self, request: EffectRequest, script: Script) -> Result<Handle> {
        let library = &mut *self.library.borrow_mut();
        let (owner, _, params) = &request;
        let token = library.add(script, params.clone(), *owner)?;
        let (effect, heritage) = library.with_heritage(&token);
        let handle = effect.handle();
        // Deeper effects are not tried out, as one may load itself. Their instances meet any
        // mistake.
        if !params.is_empty()
            && heritage.depth == 1
            && let Err(error) = effect.try_out(heritage)
            && effect.has_wrong_params
        {
            library.effects.remove(&handle);
            return Err(Error::misplaced(error.message));
        }
        library.share(request, handle);
        Ok(handle)
    }

    fn unload(&self, effect: Handle) {
        self.library.borrow_mut().unload(effect);
    }

    fn instances_of(&self, effect: Handle) -> Option<usize> {
        self.library.borrow_mut().find(effect).map(|_| self.read(|roster| roster.count_of(effect)))
    }

    fn spawn(&self, spawner: &Context, rationing: Rationing, request: SpawnRequest) -> Result<()> {
        self.with_troupe(|mut troupe| {
            let effect = request.effect;
            troupe.roster.density = spawner.density();
            troupe.roster.set_rationing(rationing);
            if let Err(error) = troupe.spawn(spawner, request)?
                && let Some(effect) = troupe.library.find(effect)
            {
                effect.name_failure(error);
            }
            Ok(())
        })
    }

    fn ration(&self, rationing: Rationing) {
        self.roster.borrow_mut().iter_mut().for_each(|roster| roster.set_rationing(rationing));
    }

    fn inputs_of(&self, instance: Handle) -> Vec<(String, Value)> {
        let inputs = self.read(|roster| {
            let instance = roster.slots[roster.index_of(instance)?].as_ref()?;
            let columns = roster.stores[instance.store].context.inputs().columns.iter();
            Some(
                columns
                    .map(|column| (column.name.to_string(), column.value(instance.row)))
                    .collect(),
            )
        });
        inputs.unwrap_or_default()
    }

    fn has_instance(&self, instance: Handle) -> bool {
        self.read(|roster| roster.index_of(instance).is_some())
    }

    fn particles_of(&self, instance: Handle) -> Option<usize> {
        self.read(|roster| Some(roster.particles_of(roster.index_of(instance)?)))
    }

    fn properties_of(&self, instance: Handle) -> Option<Vec<(String, Value)>> {
        self.read(|roster| {
            let controls = &roster.slots[roster.index_of(instance)?].as_ref()?.controls;
            let mut values = property::read(&{ controls.factors }.properties());
            values.push(("position".into(), controls.track.target.position.as_vec3().into()));
            Some(values)
        })
    }

    fn steer(&self, instance: Handle, command: Steer) -> Result<()> {
        self.with_troupe(|mut troupe| {
            troupe.roster.index_of(instance).map_or(Ok(()), |index| troupe.steer(index, command))
        })
    }

    fn take_mail(&self) -> Vec<(Handle, Packet)> {
        self.roster
            .borrow_mut()
            .as_mut()
            .map(|roster| std::mem::take(&mut roster.mail))
            .unwrap_or_default()
    }
}
