//! The whole job from Rust: fit on a CSV file, write Parquet, and serve a row from what was saved.
//!
//! Run it with `cargo run --example trips`.

use fullpass::functions::{
    Comparison, Unknown, VocabularyOptions, apply_vocabulary, bucketize, compare, fill_missing,
    mean, multiply, scale_to_z_score, vocabulary,
};
use fullpass::{
    Dataset, Destination, Engine, Expr, FittedTransform, Inputs, Job, Pipeline, Result, Split,
};

const TRIPS: &str = "\
fare,tip,miles,company
12.5,3.0,2.1,Blue
7.0,0.0,0.8,Yellow
,1.0,1.4,Blue
41.0,9.5,17.0,Green
";

fn preprocessing(inputs: &Inputs) -> Result<Pipeline> {
    let (fare, company) = (inputs.get("fare")?, inputs.get("company")?);
    let usual_fare = mean(&fare)?;
    let companies = vocabulary(&company, &VocabularyOptions::default())?;
    let generous = multiply(&fare, &Expr::literal(0.2)?)?;

    let mut pipeline = Pipeline::default();
    pipeline
        .output("fare", &scale_to_z_score(&fill_missing(&fare, &usual_fare)?)?)?
        .output("miles", &bucketize(&inputs.get("miles")?, 2)?)?
        .output("company", &apply_vocabulary(&company, &companies, Unknown::Buckets(1))?)?
        .output("big_tip", &compare(&inputs.get("tip")?, Comparison::Greater, &generous)?)?
        .value("usual_fare", &usual_fare)?
        .vocabulary("companies", &companies)?;
    Ok(pipeline)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (trips, output) = (folder.path().join("trips.csv"), folder.path().join("features"));
    std::fs::write(&trips, TRIPS)?;

    let train = Split::new("train", Dataset::open([trips.to_string_lossy()])?)?;
    let job = Job::new(vec![train], Destination::new(&output));
    let report = Engine::new(None)?.run(&preprocessing, &job)?;
    println!("{}\nwrote {:?}", report.transform.explain(), report.rows);

    let mut server = FittedTransform::load(&output)?.without(&["tip"])?.row_transformer();
    for (name, value) in server.transform(&[("miles", 3.0.into()), ("company", "Red".into())])? {
        println!("{name} = {value}");
    }
    Ok(())
}

#[test]
fn runs_to_its_end() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
