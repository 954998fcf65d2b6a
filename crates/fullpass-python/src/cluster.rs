//! What `fullpass.runners` needs: a call when tasks are to be run, and a way to run one.

use std::sync::Arc;

use fullpass_core::{ErrorKind, Field, Result};
use fullpass_engine::cluster::{Cluster, Draft, Launch, Launcher, Worker};
use fullpass_engine::{Destination, Engine, Format, Preprocessing, Split};
use pyo3::prelude::*;

use crate::data::PyData;
use crate::engine::{Resources, detached, in_python};
use crate::files::parse_recipe;
use crate::fitted::PyFitted;
use crate::refit::Refit;
use crate::schema::PySchema;
use crate::tracer::Tracer;

/// Holds a `fullpass.runners._launch.Launcher`.
struct PyLauncher(Py<PyAny>);

/// Fails at once if the runner's library is not installed, or `arguments` make no sense to it.
pub fn launcher(runner: &str, arguments: &[String]) -> Result<Arc<dyn Launcher>> {
    in_python(ErrorKind::Graph, |py| {
        let module = py.import("fullpass.runners._launch")?;
        Ok(Arc::new(PyLauncher(module.call_method1("launcher", (runner, arguments))?.unbind()))
            as _)
    })
}

impl Launcher for PyLauncher {
    fn launch(
        &self,
        &Launch { plan, stage, round, tasks, rounds_left }: &Launch<'_>,
    ) -> Result<()> {
        let arguments = (plan.to_string(), stage, round, tasks, rounds_left);
        in_python(ErrorKind::Graph, |py| self.0.call1(py, arguments).map(drop))
    }
}

/// The name of a runner, its launcher, and a folder that its workers can reach.
#[derive(FromPyObject)]
pub struct OnCluster(String, Py<PyAny>, String);

impl OnCluster {
    pub fn engine(self, resources: Resources, function: Option<&Tracer>) -> Result<Engine> {
        let ((threads, memory_limit), Self(runner, launcher, near)) = (resources.parse()?, self);
        let (launcher, near) = (Arc::new(PyLauncher(launcher)), near.into());
        let cluster = Cluster { runner, launcher, near, threads, memory_limit };
        Ok(resources.engine()?.with_cluster(cluster).with_code_of(function.map(|f| f as _)))
    }
}

/// Runs the tasks of one plan.
#[pyclass(name = "Worker", module = "fullpass._native", frozen)]
pub struct PyWorker(Worker);

#[pymethods]
impl PyWorker {
    /// `load` makes a tracer from the code that was sent with the plan.
    #[new]
    fn new(plan: String, load: Py<PyAny>) -> Self {
        let load = move |code: &[u8]| {
            in_python(ErrorKind::Graph, |py| {
                Ok(Box::new(Tracer::new(load.bind(py).call1((code,))?)?) as Box<dyn Preprocessing>)
            })
        };
        Self(Worker::new(plan.into(), Arc::new(load)))
    }

    fn open(&self, py: Python<'_>, round: usize) -> PyResult<Option<usize>> {
        detached(py, || self.0.open(round))
    }

    fn run(&self, py: Python<'_>, round: usize, task: usize) -> PyResult<u64> {
        detached(py, || self.0.run(round, task))
    }

    fn fitted(&self, py: Python<'_>) -> PyResult<(PyFitted, Vec<String>)> {
        let (transform, warnings) = detached(py, || self.0.fitted())?;
        Ok((PyFitted::new(py, transform), warnings))
    }
}

/// Each column's name, and its type as users spell it.
type Columns = Vec<(String, String)>;

fn spelled(fields: Vec<Field>) -> Columns {
    fields.into_iter().map(|field| (field.name, field.ty.to_string())).collect()
}

/// Writes the plan of a fit, but for its files. Gives its inputs, and about how many rounds it has.
#[pyfunction]
pub fn draft(
    tracer: Bound<'_, PyAny>,
    schema: &PySchema,
    refit: Refit,
    runner: &str,
    plan: &str,
) -> PyResult<(Columns, usize)> {
    let (py, function) = (tracer.py(), Tracer::new(tracer)?);
    let Draft { inputs, rounds } = detached(py, || {
        refit.apply(Engine::new(None)?)?.draft(&function, &schema.0, runner, &plan.into())
    })?;
    Ok((spelled(inputs), rounds))
}

/// Gives a draft its files.
#[pyfunction]
pub fn complete_draft(py: Python<'_>, plan: &str, recipes: Vec<String>) -> PyResult<()> {
    let inputs = recipes.iter().map(|json| parse_recipe(json));
    detached(py, || Draft::complete(&plan.into(), inputs.collect::<Result<_>>()?))
}

/// The schema by which a function would read a table, and the columns that it would read.
#[pyfunction]
pub fn columns_read(
    tracer: Bound<'_, PyAny>,
    table: &PyData,
    schema: Option<&PySchema>,
) -> PyResult<(PySchema, Columns)> {
    let (py, function) = (tracer.py(), Tracer::new(tracer)?);
    let given = schema.map(|schema| &schema.0);
    let (schema, inputs) =
        detached(py, || Engine::new(None)?.columns_read(&function, &table.0, given))?;
    Ok((schema.into(), spelled(inputs)))
}

/// Transforms `data` into an output `folder` of Arrow files.
#[pyfunction]
pub fn write_on_cluster(
    py: Python<'_>,
    fitted: &PyFitted,
    data: &PyData,
    folder: &str,
    resources: Resources,
    cluster: OnCluster,
) -> PyResult<()> {
    detached(py, || {
        let (mut destination, split) =
            (Destination::new(folder), Split::new("all", data.0.clone())?);
        destination.format = Some(Format::Arrow);
        let engine = cluster.engine(resources, fitted.tracer.as_ref())?;
        engine.transform(&fitted.transform, &[split], &destination).map(drop)
    })
}
