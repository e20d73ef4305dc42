import SeedbedBase

extension Environment {
    /// One whose log goes nowhere.
    package static var silent: Environment { Environment(log: { _ in }) }
}
