//! `doorbuster staff` and `doorbuster whoami`.

use anyhow::{Result, bail};
use doorbuster_shared::timestamp::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::admin::Admin;
use super::consent::Consent;
use super::output::{self, Output, printable, time};

const OPERATIONS_IN_LINE: usize = 5;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a key for someone. It is shown only this once
    Add {
        /// As the activity list and orders' histories will show it
        name: String,
        #[arg(long, value_parser = ["manager", "support", "warehouse", "viewer"])]
        role: String,
    },
    /// List those who have a key
    List,
    /// Take a key away. Every origin refuses it within 5 s
    Revoke {
        /// An id or a name from `doorbuster staff list`
        member: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Deserialize)]
struct Staff {
    staff: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    id: u32,
    name: String,
    role: String,
    created_at: Timestamp,
}

#[derive(Deserialize)]
struct Added {
    key: String,
}

#[derive(Deserialize)]
struct Me {
    name: String,
    role: String,
    may: Vec<String>,
}

pub async fn run(command: Command, admin: &Admin, output: Output) -> Result<()> {
    match command {
        Command::Add { name, role } => {
            let request = json!({"name": name, "role": role});
            let call = admin.post(&["staff"]).body(&request).only_once();
            // The key alone is on standard output, so that a script can take it from there.
            output.answer(&call.send().await?, |Added { key }| printable(&key).into())?;
            if !output.json {
                output::notes(&[format!(
                    "That is the key for {name}, and it cannot be shown again. It opens the \
                     console, and goes in DOORBUSTER_ADMIN_KEY for these commands."
                )]);
            }
            Ok(())
        }
        Command::List => output.answer(&admin.get(&["staff"]).send().await?, describe),
        Command::Revoke { member, consent } => {
            let Staff { staff } = admin.get(&["staff"]).fetch().await?;
            let Member { id, name, role, .. } = find(member.trim(), staff)?;
            consent.ask(&format!("Revoke the key of {name} ({role})?"))?;
            let call = admin.call(Method::DELETE, &["staff", &id.to_string()]);
            call.only_once().send().await?;
            let text = format!("The key of {} is revoked.", printable(&name));
            output.either(&json!({"revoked": id}), &text)
        }
    }
}

fn describe(Staff { staff }: Staff) -> String {
    if staff.is_empty() {
        return "No staff.".into();
    }
    let row = |it: Member| [it.id.to_string(), it.name, it.role, time(it.created_at)];
    output::table(
        ["ID", "NAME", "ROLE", "CREATED"],
        staff.into_iter().map(row),
    )
}

fn find(id_or_name: &str, mut staff: Vec<Member>) -> Result<Member> {
    if let Some(at) = staff
        .iter()
        .position(|member| Ok(member.id) == id_or_name.parse())
    {
        return Ok(staff.swap_remove(at));
    }
    staff.retain(|member| member.name == id_or_name);
    match <[Member; 1]>::try_from(staff) {
        Ok([member]) => Ok(member),
        Err(none) if none.is_empty() => {
            bail!("nobody in `doorbuster staff list` has the id or the name {id_or_name:?}")
        }
        Err(_) => bail!("several keys have that name; give an id from `doorbuster staff list`"),
    }
}

pub async fn whoami(admin: &Admin, output: Output) -> Result<()> {
    output.answer(&admin.get(&["me"]).send().await?, |me: Me| {
        let who = [("Name", Some(me.name)), ("Role", Some(me.role))];
        let labels = std::iter::once("May").chain(std::iter::repeat(""));
        let may = me
            .may
            .chunks(OPERATIONS_IN_LINE)
            .map(|ids| Some(ids.join(" ")));
        output::fields(who.into_iter().chain(labels.zip(may)))
    })
}
