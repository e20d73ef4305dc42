import SeedbedBase

/// What a record must meet to be among a query's matches.
struct Conditions {
    /// All of them must hold.
    var filters: [Filter] = []
    /// If there are any, one of them must hold.
    var alternatives: [Filter] = []
    var search: Search?
    /// A record must have a place in each.
    var rankings: [any Ranking] = []

    var isEmpty: Bool { filters.isEmpty && hasOnlyFilters }
    var hasOnlyFilters: Bool { alternatives.isEmpty && search == nil && rankings.isEmpty }

    /// What they need columns of. A search also reads whichever others there are.
    var columnSources: [ColumnSource] {
        (filters + alternatives).flatMap(\.columnSources) + rankings.flatMap(\.columnSources)
            + (search?.translatedSources ?? [])
    }

    /// The same, less what a ranking sees to by itself.
    func leavingOut(_ ranking: (any Ranking)?) -> Conditions {
        var rest: Conditions = self
        rest.rankings.removeAll { $0 === ranking }
        return rest
    }
}
