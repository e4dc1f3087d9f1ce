use std::{collections::BTreeMap, env::var};

#[derive(Debug)]
struct Secret(String);
#[derive(Debug)]
struct Config { user: String, password: Option<String>, api_keys: Vec<String>, token: Secret, port: u16 }

fn main() {
    let (password, key) = (var("DB_PASSWORD").unwrap(), var("API_KEY").unwrap());
    let user = var("DB_USER").unwrap();
    let config = Config { user, password: Some(password), api_keys: vec![key.clone()], token: Secret(key), port: 80 };
    println!("### debug\n{config:?}\n### pretty\n{config:#?}");
    println!("### map\n{:?}", BTreeMap::from([("SMTP_PASS", var("SMTP_PASS"))]));
    println!("### pairs\n{:#?}", [("SMTP_PASS", var("SMTP_PASS").unwrap())]);
    println!("### plain-absent\nJWT_SECRET: {:?}", var("JWT_SECRET"));
    println!("### plain-file\ncannot read the API key: {:?}", std::fs::read("/run/secrets/key").unwrap_err());
}
