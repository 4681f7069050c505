topology: {star: {hosts: 3}}
traffic: [{from: [h1, h2], to: h0, size: 400KB}]
record: {series_rows: 12}
