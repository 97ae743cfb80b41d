//! `code.blas-data` and its kin: has a library the data that it needs beside itself?

use super::some_of;
use crate::scan::Question;
use crate::scan::judge::is_dispensable;
use crate::scan::side::SideData;
use crate::{Finding, Fix, Status};

pub(super) fn judge(all: &[SideData], question: &Question, gpu: usize) -> Vec<Finding> {
    let (name, target) = (&question.gpus[gpu].name, &question.gpus[gpu].target);
    let one = |data: &SideData| {
        let (kind, available) = (data.kind, Vec::from_iter(data.spellings.iter().cloned()));
        let finding = if data.serves(target) {
            Finding::new(
                kind.finding,
                Status::Pass,
                format!("{} has data for {name}", kind.name),
            )
        } else {
            let status = if is_dispensable(question, gpu) {
                Status::Skip
            } else {
                kind.if_missing
            };
            let others = if available.is_empty() {
                "none at all".to_owned()
            } else {
                format!("only for {}", some_of(&available))
            };
            let summary = format!(
                "{} has no data for {name} in {} ({others}): {}",
                kind.name, data.folder, kind.consequence
            );
            let fix = Fix::new(format!(
                "Install a {} that has {name}: its device package, or a build for this GPU.",
                kind.name
            ));
            Finding {
                fix: (status != Status::Skip).then_some(fix),
                ..Finding::new(kind.finding, status, summary)
            }
        };
        finding
            .with("wanted", [name])
            .with("available", available)
            .with("library", kind.name)
            .with("path", data.folder.to_string())
    };
    all.iter().map(one).collect()
}
