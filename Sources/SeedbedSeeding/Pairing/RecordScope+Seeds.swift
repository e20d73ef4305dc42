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
            origin.isSeeded ? origin.parts(of: origin.pristine ?? row.body).defaults : origin.createdDefaults
        for field in level.filledFields {
            let given: JSON? = defaults?[field.key] ?? (origin.isSeeded ? nil : field.fill?.constant)
            if given?.means(body[field.key]) == true { body = body.setting(field.key, to: nil) }
        }
        return body
    }

    /// The ways in which a release may spell a record that it has not changed, the likeliest first. `pull` and `export`
    /// put what clients wrote into the seeds.
    func versions(of row: Row, _ origin: Origin) -> [Likeness.Version] {
        var bodies: [JSON] = origin.isSeeded ? [origin.parts(of: origin.pristine ?? row.body).seed] : []
        guard !origin.isHashed else { return bodies.map { Likeness.Version(body: $0, isHashed: true) } }
        if let pulled = origin.pulled { bodies.append(pulled) }
        if !origin.isUntouched { bodies.append(seedForm(of: row, origin)) }
        if !level.filledFields.isEmpty { bodies.append(row.body) }
        return bodies.map { Likeness.Version(body: $0) }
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
