/* The 91 states, in the order of their indices. Arrays run over the compartments. */

enum {
    DYAD,   /* the dyadic cleft, or junction */
    SUB,    /* the subsarcolemmal space */
    CYTOSOL /* the bulk */
};

/* Calmodulin (CaM) and its targets in one compartment. A digit counts CaM's calcium ions. */
typedef struct {
    real C0, C2, C4; /* free CaM, uM */
    real B0, B2, B4; /* anchored CaM, uM */
    real P2, P4;     /* fraction of CaMKII holding CaM */
    real T4, T2, T0; /* fraction phosphorylated; T0 holds no CaM */
    real N;          /* calcineurin with its own four calcium ions, uM */
    real N0, N2, N4; /* that calcineurin holding CaM, uM */
} Calmodulin;

typedef struct {
    real m, h, j;         /* fast Na: activation, inactivation, slow inactivation */
    real aL, f, q[2];     /* L-type: activation, inactivation by voltage and by calcium */
    real aS, bS, aF, bF;  /* slow and fast Ito: activation, inactivation */
    real xr, xs;          /* IKr and IKs activation */
    real Rr, Ro, Ri;      /* release channels resting, open, inactivated */
    real NaB[2];          /* buffered Na */
    real TnL, TnCa, TnMg; /* troponin: Ca on low-affinity sites, Ca and Mg on high-affinity */
    real idle1;           /* a simple calmodulin buffer, which `cam` replaces */
    real MyCa, MyMg;      /* Ca and Mg on myosin */
    real SRB;             /* Ca on the membrane of the sarcoplasmic reticulum (SR) */
    real Lo[2], Hi[2];    /* Ca on low- and high-affinity sarcolemmal sites */
    real Csq, CaSR;       /* Ca in the SR: on calsequestrin, free */
    real Na[3], Ki, Ca[3];
    real V;
    real rS; /* slow Ito, second inactivation */
    real idle2, idle3;
    real QL, Qp, Qx, Qb; /* total Ca entry by L-type, pump, exchanger and background, uM */
    Calmodulin cam[3];
} Cell;

/* The equations name the states; a solver numbers them. */
typedef union {
    Cell cell;
    real at[STATES];
} CellVector;
