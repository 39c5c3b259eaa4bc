from qcogni.cli import main

raise SystemExit(main())
