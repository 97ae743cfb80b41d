//! Branches, barriers, waits and hints.

use super::assembly::{Assembly, Operand};
use super::wave::{EXEC, VCC, Wave};
use super::{Context, Flow, Problem, Translation, register_step, step};

/// These change only timing or caches.
const HINTS: &[&str] = &[
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "global_inv",
    "global_wb",
    "s_clause",
    "s_delay_alu",
    "s_inst_prefetch",
    "s_nop",
    "s_set_inst_prefetch_distance",
    "s_setprio",
    "s_wait_alu",
    "s_wait_bvhcnt",
    "s_wait_kmcnt",
    "s_wait_loadcnt",
    "s_wait_samplecnt",
    "s_wait_storecnt",
    "s_waitcnt_depctr",
    "s_waitcnt_vscnt",
    "v_nop",
];

pub(super) fn translate(assembly: &mut Assembly<'_>, text: &str) -> Translation {
    let any = |wave: &Wave, mask: usize| wave.halves().any(|half| wave.sgprs[mask + half] != 0);
    match assembly.mnemonic {
        hint if HINTS.contains(&hint) || text.ends_with("sendmsg(MSG_DEALLOC_VGPRS)") => {
            assembly.ignore_modifiers();
            register_step(|_| {})
        }
        "s_endpgm" => step(|_| Ok(Flow::End)),

        "s_branch" => branch(assembly, |_| true),
        "s_cbranch_scc0" => branch(assembly, |wave| !wave.scc),
        "s_cbranch_scc1" => branch(assembly, |wave| wave.scc),
        "s_cbranch_execz" => branch(assembly, move |wave| !any(wave, EXEC)),
        "s_cbranch_execnz" => branch(assembly, move |wave| any(wave, EXEC)),
        "s_cbranch_vccz" => branch(assembly, move |wave| !any(wave, VCC)),
        "s_cbranch_vccnz" => branch(assembly, move |wave| any(wave, VCC)),

        "s_waitcnt" => {
            let lds = assembly.take_number("lgkmcnt");
            assembly.ignore_modifiers();
            wait_for_lds(lds.map_or(u32::MAX, |count| count as u32))
        }
        "s_wait_dscnt" | "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
            wait_for_lds(immediate(assembly)? & 0x3f)
        }

        "s_barrier" => step(|context| arrive(context).map(|()| Flow::Barrier)),
        "s_barrier_signal" => step(|context| {
            arrive(context)?;
            context.wave.signalled = true;
            Ok(Flow::Next)
        }),
        "s_barrier_wait" => step(
            |context| match std::mem::take(&mut context.wave.signalled) {
                true => Ok(Flow::Barrier),
                false => Err(Problem::NotModelled(
                    "a barrier wait without a signal".to_owned(),
                )),
            },
        ),
        _ => Ok(None),
    }
}

fn immediate(assembly: &Assembly<'_>) -> Result<u32, Problem> {
    match assembly.operands()? {
        [Operand::Constant { narrow, .. }] => Ok(narrow),
        _ => Err(assembly.odd_operands()),
    }
}

fn branch(assembly: &Assembly<'_>, taken: impl Fn(&Wave) -> bool + 'static) -> Translation {
    let bytes = 4 * i64::from(immediate(assembly)? as i16);
    step(move |context| {
        Ok(if taken(context.wave) {
            Flow::Jump(bytes)
        } else {
            Flow::Next
        })
    })
}

fn wait_for_lds(at_most: u32) -> Translation {
    register_step(move |wave| wave.lds_in_flight = wave.lds_in_flight.min(at_most))
}

/// Hardware lets a wave through with LDS operations in flight, and other waves then miss them.
fn arrive(context: &Context<'_>) -> Result<(), Problem> {
    match context.wave.lds_in_flight {
        0 => Ok(()),
        _ => Err(Problem::BarrierBeforeLdsWait),
    }
}
