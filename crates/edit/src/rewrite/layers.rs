//! Adding, copying, moving and removing a layer.

use super::layout::{indent_at, indented};
use super::names::renamed;
use super::passage::Passage;
use crate::document::{Document, Patch, Span};
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::state::{overrides, slot};
use crate::syntax::{Form, Local, holds};
use crate::value::Value;

/// Patches, and the name of the layer that they make.
pub type Addition = (Vec<Patch>, String);

impl Study {
    pub fn add_layer(&self, starter: &str) -> Result<Addition> {
        let (_, block) =
            presets::STARTERS.iter().find(|(own, _)| *own == starter).ok_or(Refusal::Gone)?;
        let (mut code, name) = self.adapted(block, self.document.text.len())?;
        // The handlers go on from the state that the top level leaves.
        if self.consumes(self.steps.len() - 1, None) {
            code = code.replacen(
                "  dps.LoadDefaults()\n",
                "  dps.PushState()\n  dps.LoadDefaults()\n",
                1,
            );
            code = format!("{}  dps.PopState()\nend\n", code.trim_end_matches("end\n"));
        }
        Ok((vec![self.append(&code)], name))
    }

    fn own_lines(&self, passage: &Passage) -> Result<Span> {
        self.lines_of(&passage.span).ok_or(Refusal::Entangled(self.line(&passage.span)))
    }

    /// Some whole lines, with patches that lie within them.
    fn excerpt(&self, lines: &Span, patches: &[Patch]) -> Result<String> {
        let within = patches.iter().filter(|patch| holds(lines, &patch.span));
        let shifted = |patch: &Patch| {
            Patch::replace(
                &(patch.span.start - lines.start..patch.span.end - lines.start),
                &patch.text,
            )
        };
        let patches: Vec<Patch> = within.map(shifted).collect();
        let excerpt =
            Document::of(self.document.slice(lines)).patched(&patches).ok_or(Refusal::Gone)?;
        Ok(format!("{}\n", excerpt.text.trim_end_matches('\n')))
    }

    pub fn duplicate(&self, index: usize) -> Result<Addition> {
        let passage = self.passage(index)?;
        let lines = self.own_lines(&passage)?;
        let mut patches = Vec::new();
        let rest = lines.end..self.document.text.len();
        for local in self
            .syntax
            .locals
            .iter()
            .filter(|own| holds(&lines, &own.span) && own.scope.end > passage.span.end)
        {
            patches.extend(renamed(
                local,
                &self.fresh_local(&local.name, &(lines.start..rest.end), &[]),
            ));
        }
        let mut name = self.things[index].name.clone();
        for step in self.steps_in(&passage.span).filter(|step| self.steps[*step].is("Name")) {
            let old = self.steps[step].call.argument(1);
            let fresh = self.fresh_name(old.text().unwrap_or_default());
            let origin = self.argument(step, 1).map(|written| self.follow(written, old));
            let span = origin.filter(|own| own.gives(old)).map(|own| &own.expression.span);
            let span = span
                .filter(|span| holds(&lines, span))
                .ok_or(Refusal::Computed(self.line_of_step(step)))?;
            let sought = self.syntax.calls_of("Find").filter_map(|site| site.arguments.first());
            let sought =
                sought.filter(|own| own.literal().as_ref() == Some(old)).map(|own| &own.span);
            let code = self.lua(&Value::Text(fresh.clone()));
            patches.extend(sought.chain([span]).map(|span| Patch::replace(span, &code)));
            if self.naming(&self.things[index]) == Some(step) {
                name = fresh;
            }
        }
        let steps = self.run_of(&passage);
        let state = self.restate(&self.steps[steps.end].state, &passage)?;
        let indent = indent_at(&self.document, passage.span.start);
        let is_ended = self.document.text[..lines.end].ends_with('\n');
        let gap = "\n".repeat(
            usize::from(!is_ended) + usize::from(self.document.slice(&passage.span).contains('\n')),
        );
        let copy = format!("{gap}{}{}", indented(&state, indent), self.excerpt(&lines, &patches)?);
        let mut added = vec![Patch::insert(lines.end, copy)];
        added.extend(self.carry_copy(index, &passage, &patches)?);
        Ok((added, name))
    }

    /// Has the carrier of a template carry its copy too. `renames` lead to the copy's names.
    fn carry_copy(
        &self,
        index: usize,
        passage: &Passage,
        renames: &[Patch],
    ) -> Result<Option<Patch>> {
        let mut emitters =
            self.things[index].carrier.into_iter().flat_map(|own| self.emitters(own));
        let emitter = emitters.find(|step| self.made(self.steps[*step].subject()) == Some(index));
        let Some(emitter) = emitter.filter(|_| !passage.is_block) else { return Ok(None) };
        let site = self.site(emitter)?;
        let source = &site.arguments[0].span;
        let name = renames
            .iter()
            .find(|patch| patch.span == *source)
            .ok_or(Refusal::Computed(self.line(source)))?;
        let call = format!(
            "dps.AddEmitter({}{}",
            name.text,
            &self.document.text[source.end..site.span.end]
        );
        Ok(Some(self.insert_after(self.own_statement(emitter)?, &call)))
    }

    /// The steps of a passage's first run.
    fn run_of(&self, passage: &Passage) -> Span {
        let steps: Vec<usize> = self.steps_in(&passage.span).collect();
        let run = steps.chunk_by(|a, b| a + 1 == *b).next().unwrap_or(&[0]);
        run[0]..run[run.len() - 1] + 1
    }

    /// The calls that a passage needs before it, if `state` is in force there.
    fn restate(&self, state: &[usize], passage: &Passage) -> Result<String> {
        let steps = self.run_of(passage);
        let matters = |step: &usize| {
            let heirs = self.heirs(steps.start, Some(slot(&self.steps[*step].call.name)));
            heirs.iter().any(|heir| steps.contains(heir))
        };
        let relevant = |state: &[usize]| state.iter().copied().filter(matters).collect::<Vec<_>>();
        self.calls_between(&relevant(state), &relevant(&self.steps[steps.start].state), passage)
    }

    /// The calls that lead from one state to another.
    fn calls_between(&self, from: &[usize], to: &[usize], near: &Passage) -> Result<String> {
        let is_undone = |old: &usize| {
            to.iter()
                .any(|new| new == old || overrides(&self.steps[*new].call, &self.steps[*old].call))
        };
        let needs_defaults = !from.iter().all(is_undone);
        let mut code = String::from(if needs_defaults { "dps.LoadDefaults()\n" } else { "" });
        for step in to.iter().filter(|step| needs_defaults || !from.contains(step)) {
            let site = self.site(*step)?;
            let is_unseen = |local: &Local| {
                !holds(&local.scope, &near.span)
                    && local.uses.iter().any(|own| holds(&site.span, own))
            };
            if site.function.is_some() || self.syntax.locals.iter().any(is_unseen) {
                return Err(Refusal::Entangled(self.line(&site.span)));
            }
            let indent = format!("\n{}", indent_at(&self.document, site.span.start));
            code += &self.document.slice(&site.span).replace(&indent, "\n");
            code.push('\n');
        }
        Ok(code)
    }

    /// Swaps a layer with the one before or after it. Each keeps the state that it had.
    pub fn reorder(&self, index: usize, is_later: bool) -> Result<Vec<Patch>> {
        let carrier = self.thing(index)?.carrier;
        let is_peer =
            |own: &usize| self.things[*own].is_layer() && self.things[*own].carrier == carrier;
        let pair = match is_later {
            true => (index + 1..self.things.len()).find(is_peer).map(|other| [index, other]),
            false => (0..index).rfind(is_peer).map(|other| [other, index]),
        };
        let [first, second] =
            pair.ok_or(Refusal::Unsuited("No layer lies that way"))?.map(|own| self.passage(own));
        let (first, second) = (first?, second?);
        let siblings = self.syntax.siblings(first.statements[0]);
        let next = siblings.iter().find(|own| self.span_of(**own).start >= first.span.end);
        let are_apart = next != second.statements.first() && !(first.is_block && second.is_block);
        if are_apart || !siblings.contains(&second.statements[0]) {
            return Err(Refusal::Unsuited(
                "The next layer is in another set, or other code lies between them",
            ));
        }
        let (upper, lower) = (self.own_lines(&first)?, self.own_lines(&second)?);
        let passed = upper.start..lower.start;
        self.check_uses(&[passed], |span| holds(&lower, span))?;
        let (early, late) = (self.run_of(&first), self.run_of(&second));
        let state = |step: usize| &self.steps[step].state;
        let inherited = |state: &[usize]| -> Vec<usize> {
            let matters = |step: &usize| {
                !self.heirs(late.end, Some(slot(&self.steps[*step].call.name))).is_empty()
            };
            // Each adds its emitter to the other's, in either order.
            let is_added =
                |step: &usize| *step >= early.start && self.steps[*step].is("AddEmitter");
            state.iter().copied().filter(|step| !is_added(step)).filter(matters).collect()
        };
        let indent = indent_at(&self.document, first.span.start);
        let lead = |from: usize, passage| {
            self.restate(state(from), passage).map(|code| indented(&code, indent))
        };
        let rest =
            self.calls_between(&inherited(state(early.end)), &inherited(state(late.end)), &second)?;
        let moved_up = lead(early.start, &second)? + &self.excerpt(&lower, &[])?;
        let moved_down =
            lead(late.end, &first)? + &self.excerpt(&upper, &[])? + &indented(&rest, indent);
        Ok(vec![Patch::replace(&upper, moved_up), Patch::replace(&lower, moved_down)])
    }

    /// Takes out a layer, a force or a collider, with all that was there only for it.
    pub fn delete(&self, index: usize) -> Result<Vec<Patch>> {
        let passage = self.passage(index)?;
        let thing = &self.things[index];
        let made = self.top_site(thing.step)?.statement;
        let mut gone =
            vec![self.span_of(if passage.is_block { passage.statements[0] } else { made }).clone()];
        let is_only_for_it = |statement: &&usize| {
            let is_unshared = |step: usize| {
                let is_state = self.sets_state(&self.steps[step].call.name);
                !self.steps[step].resets()
                    && (!is_state
                        || self.consumers(step).all(|own| self.steps[own].first == thing.step))
            };
            self.steps_in(self.span_of(**statement)).all(is_unshared)
        };
        gone.extend(
            passage.statements.iter().filter(is_only_for_it).map(|own| self.span_of(*own).clone()),
        );
        let carries = |step: usize| {
            slot(&self.steps[step].call.name) == "Emitter"
                && self.made(self.steps[step].subject()) == Some(index)
        };
        for step in
            (0..self.steps.len()).filter(|step| self.concerns(*step, index) || carries(*step))
        {
            let statement = &self.syntax.statements[self.top_site(step)?.statement];
            let is_its = |own: usize| self.concerns(own, index) || carries(own);
            if matches!(statement.form, Form::Call(_)) && self.steps_in(&statement.span).all(is_its)
            {
                gone.push(statement.span.clone());
            }
        }
        self.check_uses(&gone, |span| !gone.iter().any(|own| holds(own, span)))?;
        let mut patches = self.remove(&gone);
        // What follows may count on a reset that has gone with it.
        let run = self.run_of(&passage);
        let is_gone = |step: &usize| {
            self.top_site(*step).is_ok_and(|site| gone.iter().any(|own| holds(own, &site.span)))
        };
        let has_lost_reset = run.clone().any(|step| self.steps[step].resets() && is_gone(&step));
        let is_unwanted = |step: &usize| {
            !self.steps[run.end].state.contains(step)
                && !self.heirs(run.end, Some(slot(&self.steps[*step].call.name))).is_empty()
        };
        if has_lost_reset && self.steps[run.start].state.iter().any(is_unwanted) {
            let reset =
                indented("dps.LoadDefaults()", indent_at(&self.document, passage.span.start));
            patches
                .iter_mut()
                .filter(|patch| holds(&patch.span, &gone[0]))
                .for_each(|patch| patch.text = reset.clone());
        }
        Ok(patches)
    }
}
