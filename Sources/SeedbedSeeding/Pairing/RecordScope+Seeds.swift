import SeedbedJSON
import SeedbedSchema
import SeedbedStore

// Stored records, seen as seeds.
extension RecordScope {
    /// A stored record as a seed file would have it: without an id or defaults that Seedbed added and nobody changed.
    func seedForm(of row: Row, _ origin: Origin, keepingID: Bool = false) -> JSON {
        var body: JSON =
            origin.hasAssignedID && !keepingID ? level.removingID(from: row.body, fields: fields) : row.body
        let defaults: JSON? =
            origin.isSeeded ? origin.parts(of: row).defaults : origin.createdDefaults
        for field in level.filledFields {
            let given: JSON? = defaults?[field.key] ?? (origin.isSeeded ? nil : field.fill?.constant)
            if given?.means(body[field.key]) == true { body = body.setting(field.key, to: nil) }
        }
        return body
    }

    /// The ways in which a release may spell a record that it has not changed, the likeliest first. `pull` and `export`
    /// put what clients wrote into the seeds.
    func versions(of row: Row, _ origin: Origin) -> [Likeness.Version] {
        var bodies: [JSON] = origin.isSeeded ? [origin.parts(of: row).seed] : []
        guard !origin.isHashed else { return bodies.map { Likeness.Version(body: $0, isHashed: true) } }
        bodies += origin.pulls.reversed()
        if !origin.isUntouched { bodies.append(seedForm(of: row, origin)) }
        if !level.filledFields.isEmpty { bodies.append(row.body) }
        return bodies.map { Likeness.Version(body: $0) }
    }

    /// Whether more than half of a new seed's values are ones that a stored record has, or had.
    func isMostly(_ row: Row, _ origin: Origin, like seed: JSON) -> Bool {
        let likeness = Likeness(at: level)
        var earlier: Set<Int> = []
        for version in versions(of: row, origin) {
            likeness.forEachLeaf(in: version) { earlier.insert($0.hash) }
        }
        var (same, different) = (0, 0)
        likeness.forEachLeaf(in: Likeness.Version(body: seed)) {
            if earlier.contains($0.hash) { same += 1 } else { different += 1 }
        }
        return same > different || different == 0
    }

    /// A row, or a removed seed.
    func anyEntry(key: Int) throws -> Entry? {
        try Row.isRemoved(key: key) ? RemovedSeeds(self).entry(key: key) : entry(key: key)
    }

    /// Gives one of those another origin, and a row another body too.
    func rewrite(_ row: Row, to body: JSON? = nil, origin: Origin) throws {
        if row.isRemoved {
            try RemovedSeeds(self).update(key: row.key, to: origin)
        } else {
            try RowWriter(self).update(row, to: body ?? row.body, origin: origin)
        }
    }

    /// Whether a record and all below it are as they were seeded.
    func isUntouchedThroughout(_ row: Row, _ origin: Origin) throws -> Bool {
        var isUntouched: Bool = origin.isUntouched
        for children in children(of: row.key) where isUntouched {
            try children.forEachEntry { isUntouched = try isUntouched && children.isUntouchedThroughout($0, $1) }
        }
        return isUntouched
    }
}
